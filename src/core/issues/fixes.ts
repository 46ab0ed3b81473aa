// What to do about an error, where nothing more particular is known of the file.
import { CODES, type Code } from "./codes.js";

const EXPORT_AGAIN =
  "Export again from the saved .blend file, and leave out any tool that changes the file afterwards.";
const LET_EXPORT_FIT = "Run `rigproof export` with this target, which fits the rig to it and measures the result.";

const FIXES: Partial<Record<string, string>> = {
  MESH_MISSING: "Export again, with the mesh selected, or with every option under Include > Limit To turned off.",
  BONE_MISSING: "Export again. If the exporter takes only deforming bones, turn on Deform for this one.",
  ACTION_MISSING:
    "Give the file that holds this clip too, or export again with the action on an NLA track: Action Editor > Stash.",
  SHAPE_KEY_MISSING: "Export again with shape keys on and Apply Modifiers off.",
  UNPAIRED_FILE: "Leave this file out, or export it again with the armature selected and its action assigned.",
  UNPAIRED_CLIP: "Export again without this clip, or pair it with its action by `names`.",
  NOT_CHECKED: "Extract the rig again with this release of rigproof, or give the .blend file itself.",
  EXPECTED_MISMATCH:
    "In Blender, use Pose > Animation > Bake Action with Visual Keying on the action, and export that.",
  NOT_IN_SCENE: "Show the object in Blender's open scene, and export again with only that scene.",
  FACES_REVERSED: "Use Object > Apply > Scale and Mesh > Normals > Recalculate Outside, and export again.",
  NORMAL_MISMATCH: "Export again with the mesh's normals, and let no later tool recalculate them.",
  CLIP_SHORTER: "Export again without limiting the animation to the scene's frame range, or widen that range.",
  CLIP_LONGER: "Export again with each action as a clip of its own, in place of the scene's whole timeline.",
  CLIP_SPLIT: "Export again so that one clip holds the action with all its slots, as `rigproof export` does.",
  BETWEEN_FRAMES: "Use Key > Discontinuity (Euler) Filter, or key the frames on both sides, and export again.",
  POSE_UNREACHABLE: "Let the bone inherit its parent's rotation and scale in full, or ask for a pose without shear.",
  NOTHING_COMPARED: "Give the export that was made from this rig, with its meshes.",
  NOT_EXTRACTED: "An engine cannot play this either. Replace it in Blender with bones or shape keys, or remove it.",
  BLENDER_TOO_OLD: "Install a Blender that is as new as the file, or name one with RIGPROOF_BLENDER or --blender.",
  DRIVER_NOT_RUN: "If you trust the file, add --trust-scripts. Or write the driver as a simple expression.",
  NOT_PLAYED: "Export again without it, with the motion baked into the joints and morph targets.",
  WEIGHT_SUM: "Use Weights > Normalize All and export again.",
  BOUND_EXCEEDED: "Raise `max_morphs` or `max_influences`, at the cost of a larger file, or raise `max_error`.",
  TOO_MANY_BONES: "Export only the deforming bones, or run `rigproof simplify` with this target.",
  TOO_MANY_INFLUENCES: "Use Weights > Limit Total with the engine's limit, then Normalize All, and export again.",
  WEIGHTS_DROPPED: "Use Weights > Clean with a limit of 0.05, then Normalize All, and export again.",
  BONE_NAMES_CLASH: "Rename one of the bones, so that the names differ by more than letter case.",
  TRIANGLES_SKIPPED: "Give the material a name of plain ASCII letters.",
  COMPILER_REJECTS: LET_EXPORT_FIT,
  SCALE_NOT_REPRESENTABLE: "Move the bones in place of scaling them, and delete the scale curves.",
  SHEAR_NOT_REPRESENTABLE: LET_EXPORT_FIT,
  PRESERVE_VOLUME_NOT_REPRESENTABLE: "Turn off Preserve Volume on the Armature modifier.",
  BBONES_NOT_REPRESENTABLE: LET_EXPORT_FIT,
};

/** The errors that `repair` can take away, by an edit of skin or motion. */
export const REPAIRABLE: ReadonlySet<Code> = new Set([
  "POSE_MISMATCH",
  "OBJECT_MISMATCH",
  "VERTEX_MISMATCH",
  "ACTION_MISSING",
  "CLIP_SHORTER",
  "CLIP_LONGER",
  "BETWEEN_FRAMES",
  "WEIGHT_SUM",
  "WEIGHT_MISMATCH",
  "TOO_MANY_INFLUENCES",
] as const);

/** The errors that no new export takes away: the rig itself cannot be judged, or is beyond what the engine takes. */
export const BEYOND_EXPORT: ReadonlySet<string> = new Set<Code>([
  "UNKNOWN_REFERENCE",
  "UNSUPPORTED_FEATURE",
  "NOT_EXTRACTED",
  "NOT_CHECKED",
  "NOTHING_COMPARED",
  "EXPECTED_MISMATCH",
  "DRIVER_NOT_RUN",
  "BLENDER_TOO_OLD",
  "TOO_MANY_BONES",
  "ENGINE_DROPS",
  "ENGINE_RESAMPLES",
]);

export function fixOfCode(code: Code): string {
  const { status, severity } = CODES[code];
  const isOfExport = status === undefined && severity === "error";
  return FIXES[code] ?? (isOfExport ? EXPORT_AGAIN : "Correct what the message names, and run the check again.");
}
