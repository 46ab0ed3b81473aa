import { error, info, warning } from "./entry.js";

/** Findings about comparing a rig with an export or with expected poses. */
export const VERDICT_CODES = {
  // Pairing an export with its rig
  MESH_MISSING: error("A mesh is not in the export. A warning if Blender does not show it."),
  VERTICES_MISSING: error("Faces of a mesh are not in the export. A warning if only loose vertices are missing."),
  BONE_MISSING: error("A bone is not in the export. A warning if no vertex is weighted to it."),
  SHAPE_KEY_MISSING: error("A shape key has no morph target in the export."),
  ACTION_MISSING: error("An action that moves the rig has no clip in any of the files."),
  UNPAIRED_VERTICES: error("The export has vertices or faces where the rig has none, in the bind pose."),
  UNPAIRED_CLIP: error(
    "A clip moves the rig and is of none of its actions, so it was not checked. A warning for another object's action in an FBX.",
  ),
  UNPAIRED_FILE: error("One of several exported files has no mesh of the rig, and no clip that moves it."),
  UNPAIRED_MESH: warning("A mesh of the export is not in the rig, so it was not checked."),
  UNPAIRED_JOINT: warning("The export's skin uses a joint that is not a bone of the rig."),
  NAMES_DIFFER: warning("Bones, meshes, shape keys or actions paired by their content, as the export renames them."),
  NOT_CHECKED: error("The rig document lacks what a check needs. A warning if nothing shows that it matters."),
  EXPECTED_MISMATCH: error("The rig differs from its own `expected` poses, so an export cannot be judged by it."),

  // What an export has wrong
  NOT_IN_SCENE: error("A mesh or joint is hidden, or outside the scene that a viewer opens."),
  FACES_REVERSED: error("Faces are inside out."),
  NORMAL_MISMATCH: error(
    "Shading normals are plainly wrong. A warning if they are absent, or only flat in place of smooth or the reverse.",
  ),
  SHAPE_KEY_MISMATCH: error("A shape key differs from its morph target at full value."),
  MODIFIER_MISMATCH: error("A mesh differs from the one that Blender shows after its modifiers."),
  WEIGHT_MISMATCH: error("Vertices follow other bones than in the rig, and there is no clip to show it."),
  CLIP_SPLIT: error("An action's motion is spread over several clips, of which a game plays one at a time."),
  CLIP_SHORTER: error("A clip lacks frames in which its action still moves. A warning if another clip has them."),
  CLIP_LONGER: info(
    "A clip goes on after its action has ended. An error if it moves then, or before the action starts.",
  ),
  CLIP_SHIFTED: info("A clip holds its action at another time, as when it starts at 0."),
  BETWEEN_FRAMES: error("A clip strays between two frames. A warning where held keys became slides."),
  STORAGE_PRECISION: info("How much was added to the tolerance for the file's quantisation, or for float32."),
  ROUNDING_DECIDES: info("Rounding decides a bone's rotation in Blender on some frames, so the export's was accepted."),

  // Comparing
  POSE_MISMATCH: error(
    "A bone differs, and the one named is where that starts. A warning if no exported vertex shows it.",
  ),
  OBJECT_MISMATCH: error("An object's world matrix differs from its expected value."),
  VERTEX_MISMATCH: error("Vertices, normals or bounds differ from their expected values. The worst is named."),
  NOTHING_COMPARED: warning("`verify` had nothing to compare. An error if `expected` or an export was given."),
  POSE_UNREACHABLE: error("No basis gives the pose that was asked for. The nearest was returned."),
};
