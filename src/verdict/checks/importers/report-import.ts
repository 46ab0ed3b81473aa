// Takes an export through its target's importer, and compares what each step leaves with the source.
import { profileOf, type TargetName, type TargetOptions } from "../../../../schemas/targets.js";
import type { ModelFile } from "../../../assets/formats/imported.js";
import { IssueList } from "../../../core/issues/issue-list.js";
import { errorText } from "../../../core/issues/lengths.js";
import { quote } from "../../../core/issues/wording.js";
import { groupBy, leastBy } from "../../../core/math/lists.js";
import { IDENTITY } from "../../../core/math/matrix.js";
import { atMoment, momentDetails } from "../../../core/model/moment.js";
import type { Clip, Moment, Motion } from "../../../core/model/motion.js";
import type { Reference } from "../../../core/model/reference.js";
import { Comparison } from "../../../runtime/compare/comparison.js";
import { matrixDistance, pointsDifference } from "../../../runtime/compare/differences.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import type { Pairing } from "../../pairing/pairing.js";
import { ExportReferences } from "../../pairing/references.js";
import { whyUnseen } from "../../verify/export/meshes.js";
import * as gltf from "./gltf-steps.js";
import { godotSteps } from "./godot.js";
import type { ImportChange, Importing, ImportStep } from "./step.js";
import { importIntoUnity, unityInfluences } from "./unity.js";
import { refuseSeveralRoots } from "./unreal.js";

const COMMON_STEPS = [gltf.refuseExtensions, gltf.limitMorphTargets, gltf.skipPointerTracks, gltf.limitWeights];

/** Each engine's name, and the steps that follow the common ones. */
const IMPORTERS: Partial<Record<TargetName, [string, (importing: Importing) => ImportStep[]]>> = {
  godot: ["Godot", godotSteps],
  unity: ["Unity", () => [gltf.skipAttributesBesideDraco, importIntoUnity]],
  unreal: ["Unreal", () => [refuseSeveralRoots]],
  threejs: ["three.js", () => []],
  babylon: ["Babylon.js", () => [gltf.skipAttributesBesideDraco]],
  bevy: ["Bevy", () => []],
};

/** The options with the limits that a file's import settings give. An option that the user gave comes first. */
export function withImportLimits<Options extends TargetOptions>(options: Options, file?: ModelFile): Options {
  if (options.target !== "unity" || file?.format !== "fbx") return options;
  return { ...options, max_influences: options.max_influences ?? unityInfluences(file) };
}

function changed(pairing: Pairing, { rig, tracksOf }: ImportChange, file: ModelFile): Pairing {
  const clips = new Map<Motion | undefined, Clip>();
  const moments = pairing.moments.map(([source, played]): [Moment, Moment] => {
    const { motion, frame = 0 } = played;
    if (motion?.kind !== "clip" || !tracksOf || !file.clips.has(motion.name)) return [source, played];
    const clip = clips.get(motion) ?? { ...motion, tracks: tracksOf(motion) };
    clips.set(motion, clip);
    return [source, { motion: clip, frame }];
  });
  return { ...pairing, moments, files: { ...pairing.files, rig: rig?.(pairing.files.rig) ?? pairing.files.rig } };
}

/** The furthest that a vertex, or a bone that a game attaches things to, lies from its place in the other pose. */
function furthestMoved(a: Reference, b: Reference, { source, roles, tolerances }: Pairing) {
  const ofMeshes = a.meshes.map(({ mesh, positions = [] }, at) => ({
    error: pointsDifference(positions, b.meshes[at].positions ?? [], IDENTITY, 0).distance,
    place: { mesh: source.rig.meshes[mesh].name },
  }));
  const ofBones = a.bones.map(({ bone, value }, at) => ({
    error: roles[bone] === "socket" ? matrixDistance(value, b.bones[at].value, 0, tolerances.rotationRadius) : 0,
    place: { bone: source.rig.skeleton.bones[bone].name },
  }));
  return leastBy([{ error: 0, place: {} }, ...ofMeshes, ...ofBones], ({ error }) => -error);
}

/** For each frame, how far the engine puts a vertex from the source. */
export type EngineErrors = { action?: string; frame?: number; error: number }[];

/**
 * A step is blamed where it takes a frame over the tolerance. On a frame that the file has wrong already, it is blamed
 * only for how far it moves the file, so that neither answers for the other.
 */
function judge([before, after]: Pairing[], { finding }: ImportChange, importing: Importing): EngineErrors {
  const [{ source, tolerances, roles }, { modified, report }] = [after, importing];
  const { tolerance } = tolerances;
  const evaluator = new Evaluator(source.rig);
  const comparison = new Comparison(evaluator, tolerances, new IssueList(), roles);
  const sides = [before, after].map((side) => new ExportReferences(side));
  return after.moments.map(([moment], index) => {
    evaluator.evaluate(moment);
    const [was, is] = sides.map((side) => side.at(index));
    const [ofFile, ofEngine] = [was, is].map((pose) =>
      comparison.add({ ...pose, meshes: pose.meshes.filter(({ mesh }) => !modified.has(mesh)) }),
    );
    const moved = furthestMoved(was, is, after);
    const isMeasurable = ofFile.worst <= tolerance && modified.size === 0;
    const error = isMeasurable ? ofEngine.worst : moved.error;
    if (finding && error > tolerance) {
      const { code, what, ...details } = finding;
      const [part = ""] = Object.values<string>(moved.place);
      const message = `${what}, and so ${quote(part)} is off by ${errorText(error, tolerances)}${atMoment(moment)}.`;
      report(code, message, { ...details, ...moved.place, ...momentDetails(moment), error, tolerance }, what);
    }
    return { ...momentDetails(moment), error: ofEngine.vertex };
  });
}

export function reportImport(
  pairing: Pairing,
  options: TargetOptions,
  issues: IssueList,
  modified: ReadonlySet<number> = new Set(),
): EngineErrors {
  const [engine, stepsOf] = (options.target && IMPORTERS[options.target]) ?? [];
  if (!engine || !stepsOf) return [];
  const shown = pairing.meshes.filter(({ pairs }) => pairs.some(({ source }) => !whyUnseen(source)));
  const clips = [...new Set(pairing.clips.flatMap(({ clip }) => (clip.kind === "clip" ? clip : [])))];
  const moments = groupBy(pairing.moments, ([, { motion }]) => motion?.name);
  let [played, errors]: [Pairing, EngineErrors] = [pairing, []];
  for (const file of pairing.files.modelFiles ?? []) {
    const importing: Importing = {
      engine,
      profile: profileOf(withImportLimits(options, file)),
      file,
      pairing,
      modified,
      meshes: shown.flatMap(({ mesh }) => (file.meshes.has(mesh.name) ? mesh : [])),
      clips: clips.filter(({ name }) => file.clips.has(name)),
      timesOf: ({ name }) => (moments.get(name) ?? []).map(([, { frame = 0 }]) => frame / pairing.files.rig.fps),
      report: (code, message, details, alike) => issues.add(code, message, { file: file.name, ...details }, alike),
    };
    for (const step of [...COMMON_STEPS, ...stepsOf(importing)]) {
      const change = step(importing);
      if (!change) continue;
      const next = changed(played, change, file);
      const measured = judge([played, next], change, importing);
      if (change.finding?.severity !== "warning") [played, errors] = [next, measured];
    }
  }
  return errors;
}
