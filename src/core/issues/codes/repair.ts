import { refusal, warning } from "./entry.js";

/** Findings about repairing a glTF. */
export const REPAIR_CODES = {
  CANNOT_REPAIR: refusal(422, "No edit of skin or motion mends the export, or something in it could not be kept."),
  MORPH_WEIGHTS_KEYED: warning(
    "To key the correctives, clips now also key a mesh's own morph targets. Set those after a clip has played.",
  ),
  FILES_OUTSIDE: warning("The repaired file names images or buffers by the same relative paths as the original."),
};
