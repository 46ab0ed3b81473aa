import { error, info, refusal, warning } from "./entry.js";

/** Findings about exporting and editing a rig. */
export const EDITING_CODES = {
  NO_PAIRED_BONE: refusal(422, "None of a part's bones pairs with a bone of the rig."),
  BOUND_EXCEEDED: error(
    "The file that was written is further from the rig than `max_error`, or without that option, than the tolerance.",
  ),
  TIME_SHIFTED: warning("A clip would start before time 0, which the file cannot hold, so it was moved."),
  REST_DIFFERS: warning("A part's bones rest elsewhere than the rig's, so merging moved its vertices."),
  SKELETON_CHANGED: info(
    "`flatten` or `segments` added joints, or gave bones other parents, to keep the rig's motion.",
  ),
  CORRECTIVES_ADDED: info("A mesh got corrective morph targets. They hold for the file's clips, and blends of those."),
  MATERIALS_DROPPED: warning("The export lacks the source's material settings, textures, further UV maps or colours."),
  BONES_REMOVED: info("The bones that `simplify` removed."),
  ERROR_MEASURED: info("How far the result of an export or an edit is from the rig, found by playing both."),
};
