// Godot 4's scene importer, for glTF and FBX.
import { z } from "zod";
import { readImportSettings } from "../../../assets/formats/import-settings.js";
import { quote } from "../../../core/issues/wording.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Clip } from "../../../core/model/motion.js";
import { ARMATURE, type Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { optimized, resampled } from "./godot-keys.js";
import type { Importing, ImportStep } from "./step.js";

const nodeSchema = z.object({
  "import/skip_import": z.boolean().default(false),
  "optimizer/enabled": z.boolean().default(true),
  "optimizer/max_velocity_error": z.number().default(0.01),
  "optimizer/max_angular_error": z.number().default(0.01),
  "optimizer/max_precision_error": z.number().default(3),
});

const settingsSchema = z.object({
  "nodes/use_name_suffixes": z.boolean().default(true),
  "nodes/use_node_type_suffixes": z.boolean().default(true),
  "animation/import": z.boolean().default(true),
  "animation/fps": z.number().positive().default(30),
  "animation/trimming": z.boolean().default(false),
  _subresources: z.object({ nodes: z.record(z.string(), nodeSchema).default({}) }).prefault({}),
});

/** A clip's times are float32, so one that is within this many frames of a key lies on it. */
const ON_KEY = 2e-3;

/** Godot turns the characters that a node's name cannot hold into underscores. */
const nodeName = (name: string): string => name.replace(/[.:@/"%]/g, "_");

const ADDS_A_NODE = "(?:col|convcol|occ)(?!only)|rigid|vehicle|wheel";

/** The suffix among `words` that a name has. Numbers after it do not count, as in `Hat-noimp.001`. */
const suffixOf = (name: string, words: string): string | undefined =>
  new RegExp(`\\$(${words})|[-_](${words})(?=[\\d\\s_]*$)`, "i").exec(nodeName(name))?.[0];

/** The names of a mesh's node and of those above it. Joints are no nodes in Godot, and a skin hangs from its skeleton. */
function nodesAbove({ objects, skeleton, meshes }: Rig, mesh: Mesh): string[] {
  const names: string[] = [];
  let bone = mesh.groupBones[0] ?? NONE;
  for (let object = mesh.object; object > ARMATURE; object = objects[object].parent) {
    names.push(objects[object].name);
    if (objects[object].parentBone !== NONE) bone = objects[object].parentBone;
  }
  for (; bone !== NONE; bone = skeleton.parents[bone]) {
    if (!meshes.some(({ groupBones }) => groupBones.includes(bone))) names.push(skeleton.bones[bone].name);
  }
  return names;
}

export function godotSteps({ file, pairing, meshes, clips, timesOf, report }: Importing): ImportStep[] {
  const settings = readImportSettings(file.settings, ".import", settingsSchema);
  const { "animation/fps": fps, "animation/trimming": isTrimmed, _subresources } = settings;
  const named = file.settings.find(({ name }) => name?.endsWith(".import"))?.name;
  const where = `in Godot's Import dock, or in ${named ?? `${file.name ?? "the model"}.import`}`;
  const nodes = new Map(Object.entries(_subresources.nodes).map(([path, node]) => [path.split(/[:/]/).at(-1), node]));
  const player = nodes.get("AnimationPlayer") ?? nodeSchema.parse({});
  const { rig } = pairing.files;

  function dropSkipped(): void {
    for (const mesh of meshes) {
      const node = nodesAbove(rig, mesh).find((name) => nodes.get(nodeName(name))?.["import/skip_import"]);
      const fix = `Turn off Skip Import for ${quote(node ?? "")} in Godot's Advanced Import Settings.`;
      if (node) report("ENGINE_DROPS", `Godot is set to leave out ${quote(mesh.name)}.`, { mesh: mesh.name, fix });
    }
    if (settings["animation/import"] && !player["import/skip_import"]) return;
    const fix = `Set animation/import=true ${where}, and turn off Skip Import for the AnimationPlayer.`;
    for (const { name } of clips) {
      report("ENGINE_DROPS", `Godot is set to leave out the clip ${quote(name)}.`, { action: name, fix });
    }
  }

  function applySuffixes(): void {
    const act = (names: string[], words: string, setting: keyof typeof settings, what: string, details: object) => {
      const name = names.find((each) => suffixOf(each, words));
      if (!name || !settings[setting] || !settings["nodes/use_name_suffixes"]) return;
      const message = `Godot ${what} ${quote(names[0])}, because ${quote(name)} has the suffix ${quote(suffixOf(name, words) ?? "")}.`;
      report("ENGINE_DROPS", message, { ...details, fix: `Rename ${quote(name)}, or set ${setting}=false ${where}.` });
    };
    const [anySuffix, typeSuffix] = ["nodes/use_name_suffixes", "nodes/use_node_type_suffixes"] as const;
    for (const mesh of meshes) {
      const { name } = mesh;
      act(nodesAbove(rig, mesh), "noimp", anySuffix, "leaves out", { mesh: name });
      act([name], "colonly|convcolonly|occonly|navmesh", typeSuffix, "does not draw", { mesh: name });
      act([name], ADDS_A_NODE, typeSuffix, "renames, and adds a node to,", { mesh: name, severity: "warning" });
    }
    for (const { name } of clips) {
      act([name], "loop_mode|loop|cycle", anySuffix, "renames and loops", { action: name, severity: "warning" });
    }
  }

  const startOf = (clip: Clip): number => (isTrimmed ? clip.firstFrame / rig.fps : 0);
  const isOnKeys = (clip: Clip, rate: number, start: number): boolean =>
    timesOf(clip).every((time) => Math.abs((time - start) * rate - Math.round((time - start) * rate)) < ON_KEY);

  /** Only the new keys beside a compared time are made, so that a high rate costs nothing. */
  function resampledTracks(clip: Clip): Clip["tracks"] {
    const [start, end] = [startOf(clip), clip.lastFrame / rig.fps];
    const keys = timesOf(clip).flatMap((time) => {
      const key = Math.max(0, (time - start) * fps);
      return [Math.floor(key + ON_KEY), Math.ceil(key - ON_KEY)].map((each) => Math.min(end, start + each / fps));
    });
    const seconds = Float64Array.from(new Set(keys)).sort();
    return clip.tracks.map((track) => resampled(track, seconds));
  }

  const resample: ImportStep = () => {
    if (clips.every((clip) => isOnKeys(clip, fps, startOf(clip)))) return;
    const own = Number((rig.fps / pairing.clips[0].rate).toPrecision(8));
    const trimming = clips.every((clip) => isOnKeys(clip, own, startOf(clip))) ? "" : " and animation/trimming=true";
    const what = `Godot makes new keys, ${fps} to the second`;
    const fix = `Set animation/fps=${own}${trimming} ${where}.`;
    return { tracksOf: resampledTracks, finding: { code: "ENGINE_RESAMPLES", what, fix } };
  };

  // The optimiser decides by float32 differences near its limits, so its choice of keys can only be estimated.
  const optimize: ImportStep = () => {
    if (!player["optimizer/enabled"] || clips.length === 0) return;
    const limits = {
      velocity: player["optimizer/max_velocity_error"],
      angle: player["optimizer/max_angular_error"],
      precision: 0.1 ** player["optimizer/max_precision_error"],
    };
    const what = "By our estimate, Godot's optimiser removes keys";
    const fix = "In Godot's Advanced Import Settings, choose the AnimationPlayer and set optimizer/enabled to false.";
    return {
      tracksOf: (clip) => resampledTracks(clip).map((track) => optimized(track, limits)),
      finding: { code: "ENGINE_RESAMPLES", severity: "warning", what, fix },
    };
  };

  return [dropSkipped, applySuffixes, resample, optimize];
}
