import { error, info, warning } from "./entry.js";

/** Findings about a rig by itself, and what an engine would lose of it. */
export const CHECK_CODES = {
  // Checks on the rig
  UNWEIGHTED_VERTICES: warning("No deforming bone moves some vertices. Blender leaves them in place; engines differ."),
  GROUP_WITHOUT_BONE: warning(
    "A vertex group names no bone and masks nothing. An info if its vertices have other weights.",
  ),
  CONNECTED_LOCATION_IGNORED: warning("A connected bone has a location, which Blender ignores."),
  SINGULAR_POSE: warning("A bone's pose has no volume, and so no inverse."),
  AIM_UNDEFINED: info("A bone tracks or stretches to its own head, so rounding decides its pose in Blender."),
  ROTATION_FLIP: warning("A rotation goes the long way round between two keys."),
  ROTATION_CURVE_UNUSED: info("A curve keys a rotation channel that the `rotation_mode` ignores."),
  HITBOXES_MEASURED: info("How far the skin strays outside the hitboxes of a QC, over all its sequences."),
  NO_HITBOXES: warning("No bone moves a vertex, so there is no skin to fit hitboxes to."),

  // What a target would lose
  TOO_MANY_BONES: error("The rig or its export has more bones than `target` or `max_bones` allows."),
  TOO_MANY_INFLUENCES: error(
    "Vertices have more weights than `target` or `max_influences` allows. A warning for glTF, where four is a custom.",
  ),
  WEIGHTS_DROPPED: warning(
    "The target drops light weights. An error if that is predicted to move a vertex; an SMD is compared without them.",
  ),
  LINKS_IGNORED: warning("GoldSrc binds an SMD's corners to their first bone, and their links say otherwise."),
  BONE_NAMES_CLASH: error(
    "The target's compiler takes two bones for one, as Source's does if only their case differs.",
  ),
  TRIANGLES_SKIPPED: error("The target's compiler skips the triangles of a material, because of its name."),
  COMPILER_REJECTS: error("The target's compiler cannot use an SMD as it is, as when a frame is left out."),
  SCALE_NOT_REPRESENTABLE: error("A bone is scaled, and the target has no bone scale."),
  SHEAR_NOT_REPRESENTABLE: error("A bone is sheared relative to its parent, which the target cannot store."),
  PRESERVE_VOLUME_NOT_REPRESENTABLE: error(
    "A mesh has Preserve Volume, and the target skins linearly. A warning if no vertex would move.",
  ),
  BBONES_NOT_REPRESENTABLE: error(
    "Deforming bones are B-Bones, and the target's are straight. A warning if no vertex would move.",
  ),
  ENGINE_UNSUPPORTED: error("The target refuses the file, or ignores an extension that its motion needs."),
  ENGINE_DROPS: error("The target's importer leaves out or replaces a part. A warning if it only renames it."),
  ENGINE_RESAMPLES: error(
    "The target's importer makes new keys, which moves a vertex. A warning if that is an estimate.",
  ),
  FRAMES_SKIPPED: warning(
    "The actions have more frames than the limits allow, so only some were checked against the target.",
  ),
};
