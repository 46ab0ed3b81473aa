// Fits each fix to the file at hand, by what the extractor saw in Blender, and names the command that mends it.
import type { Cause, Report } from "../../../../schemas/report.js";
import type { Issue } from "../../../core/issues/issue-list.js";
import { quote, quoteAll, shellWord } from "../../../core/issues/wording.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { ARMATURE } from "../../../core/model/rig.js";
import type { Pairing } from "../../pairing/pairing.js";

interface Situation {
  readonly finding: Issue | Cause;
  /** The source's meshes that the finding concerns. */
  readonly meshes: readonly Mesh[];
  readonly pairing: Pairing;
  readonly all: readonly Pairing[];
}

/** Gives a fix if the fact that it knows accounts for the finding. */
type Rule = (situation: Situation) => string | undefined;

const OF_MOTION = /^(POSE_MISMATCH|VERTEX_MISMATCH|ACTION_MISSING|TRACK_MISSING|KEYS_DIFFER|CONSTRAINTS_IGNORED)$/;
const namesOf = (meshes: readonly Mesh[]): string =>
  quoteAll(
    meshes.map(({ name }) => name),
    3,
  );

const restPosition: Rule = ({ finding, pairing }) =>
  OF_MOTION.test(finding.code) && pairing.original.document.armature.pose_position === "REST"
    ? "The armature is in Rest Position, so the exporter sees no motion. Choose Pose Position in its Data tab, and export again."
    : undefined;

const skippedAction: Rule = ({ finding: { code, action }, pairing: { original, files } }) => {
  const entry = code === "ACTION_MISSING" && original.document.actions?.find(({ name }) => name === action);
  if (!entry) return undefined;
  const { owners = [], broken_paths: broken = [] } = entry;
  const slotless = owners.find(({ no_slot }) => no_slot);
  if (slotless) {
    return `The action is assigned to ${quote(slotless.object)} with no slot, so it plays nothing. Choose its slot in the Action Editor, and export again.`;
  }
  if (broken.length > 0 && files.format.name === "fbx") {
    const gone = [...new Set(broken.map((path) => /\["(.*?)"\]/.exec(path)?.[1] ?? path))];
    return `It has curves for ${quoteAll(gone, 3)}, which the rig no longer has, so the FBX exporter skips it. Delete those channels in the Action Editor, and export again.`;
  }
  if (files.rig.motions.size === 0) {
    return "The export has no clip at all. Give its animation files too, or export again with Animation turned on.";
  }
  return owners.some(({ active, nla_tracks }) => active || nla_tracks?.length)
    ? "If its clip is in another file, give that file too. Otherwise export again, with every action."
    : undefined;
};

const notAMesh: Rule = ({ finding, meshes }) => {
  const others = meshes.filter(({ entry }) => entry.object_type && entry.modifier);
  const isUnskinned = /^(SKIN_MISSING|MESH_MISSING|VERTEX_MISMATCH|WEIGHTS_DIFFER|MODIFIER)/.test(finding.code);
  return isUnskinned && others.length > 0
    ? `Exporters skin only meshes. Convert ${namesOf(others)} with Object > Convert > Mesh, give it its weights and Armature modifier again, and export again.`
    : undefined;
};

const disabledMesh: Rule = ({ finding, meshes }) => {
  const disabled = meshes.filter(({ entry }) => entry.disabled);
  return /^(MESH_MISSING|VERTICES_MISSING|MODIFIER)/.test(finding.code) && disabled.length > 0
    ? `The exporter does not evaluate ${namesOf(disabled)}, which is disabled in viewports. Turn on Object Properties > Visibility > Viewports, and export again with Apply Modifiers.`
    : undefined;
};

const modifiers: Rule = ({ finding, meshes, pairing }) => {
  if (!/^MODIFIER(S_NOT_APPLIED|_MISMATCH)$/.test(finding.code)) return undefined;
  const keyed = meshes.filter(({ shapeKeys }) => shapeKeys.length > 1);
  if (keyed.length > 0) {
    return `Blender cannot apply a modifier to ${namesOf(keyed)}, which has shape keys, and the exporter's Apply Modifiers would drop them. Remove the modifier, and model its result by hand.`;
  }
  const later = meshes.flatMap(({ entry }) => entry.stack?.modifiers.filter(({ stage }) => stage === "AFTER") ?? []);
  const isApplied = !pairing.unapplied.some(({ shown }) => meshes.some(({ name }) => name === shown.name));
  if (later.length === 0) return undefined;
  const move = `Move ${quoteAll([...new Set(later.map(({ name }) => name))], 3)} above the Armature modifier`;
  return `An engine runs no modifier after the skinning. ${move}, and export again${isApplied ? "" : " with Apply Modifiers"}.`;
};

const otherCharacter: Rule = ({ finding, pairing, all }) => {
  const found = all.find(({ meshes }) => meshes.length > 0);
  if (!finding.code.endsWith("_MISSING") && finding.code !== "NOTHING_COMPARED") return undefined;
  if (!found || pairing.meshes.length > 0) return undefined;
  const [own, other] = [pairing, found].map(({ original }) => original.objects[ARMATURE].name);
  return `${quote(own)} is a second character in the file. Export it too, or check only the other with --armature ${shellWord(other)}.`;
};

const RULES = [otherCharacter, notAMesh, disabledMesh, modifiers, restPosition, skippedAction];

/** A new export does not help where the rig itself cannot be judged, or is beyond what the engine takes. */
const BEYOND_EXPORT =
  /^(NOT_(EXTRACTED|CHECKED|PLAYED)|NOTHING_|EXPECTED_|DRIVER_|TOO_MANY_BONES|BLENDER_|ENGINE_|UNPAIRED_FILE)/;
/** What `repair` cannot rewrite: the meshes themselves, and where they are in the file. */
const BEYOND_REPAIR = /^(MESH_|MODIFIER|VERTICES_|SHAPE_KEY_|BONE_MISSING|UNPAIRED_|FACES_|NORMAL_|NOT_IN_|CLIP_SPLIT)/;

function commandFor(code: string, source: string | undefined, { files }: Pairing, canRepair: boolean): string {
  const { name: format } = files.format;
  if (BEYOND_EXPORT.test(code) || (format !== "gltf" && format !== "fbx")) return "";
  const exported = shellWord(files.file ?? "", format === "gltf" ? "FILE.glb" : "FILE.fbx");
  if (source?.toLowerCase().endsWith(".blend"))
    return ` Or run \`rigproof export ${shellWord(source, "FILE.blend")} -o ${exported}\`.`;
  return format === "gltf" && canRepair
    ? ` Or run \`rigproof repair ${shellWord(source ?? "", "RIG.json")} ${exported} -o repaired.glb\`.`
    : ` Or run \`rigproof export FILE.blend -o ${exported}\` on the .blend file.`;
}

/** `source` is the name of the rig's file. */
export function withFixes(report: Report, all: readonly Pairing[], source: string | undefined): Report {
  const canRepair = !report.issues.some(({ code, severity }) => severity === "error" && BEYOND_REPAIR.test(code));
  const fixOf = (finding: Issue | Cause): string => {
    const pairing = all.find(({ original }) => original.objects[ARMATURE].name === finding.armature) ?? all[0];
    const names = [finding.mesh, "details" in finding && finding.details?.meshes].flat();
    const meshes = pairing.original.meshes.filter(({ name }) => names.includes(name));
    const own = RULES.map((rule) => rule({ finding, meshes, pairing, all })).find(Boolean);
    const fix = own ?? finding.fix ?? "";
    const isOtherCharacter = pairing.meshes.length === 0 && all.length > 1;
    return isOtherCharacter || fix.includes("rigproof ")
      ? fix
      : fix + commandFor(finding.code, source, pairing, canRepair);
  };
  const causes = report.causes.map((cause) => ({ ...cause, fix: fixOf(cause) }));
  const issues = report.issues.map((issue) => {
    const cause = causes.find(({ code, armature }) => issue.causes?.includes(code) && armature === issue.armature);
    return issue.fix === undefined ? issue : { ...issue, fix: cause?.fix ?? fixOf(issue) };
  });
  return { ...report, causes, issues };
}
