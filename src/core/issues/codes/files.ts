import { error, info, refusal, warning } from "./entry.js";

/** Findings about reading an exported file. */
export const FILE_CODES = {
  MISSING_FILE: refusal(422, "A glTF names a buffer that was not sent with it."),
  NOT_PLAYED: error(
    "A file has something that could move the character and that is not played, such as a geometry cache.",
  ),
  MOTION_SAMPLED: info(
    "A clip cannot hold an FBX's curves exactly, so they were sampled. A warning if not closely enough.",
  ),
  NAME_CHANGED: warning("A name was changed, because it must be unique, or because the file format cannot hold it."),
  WEIGHT_SUM: warning("A file's weights do not sum to 1. They were normalised, which not every engine does."),
  MISSING_POSE: warning("An SMD's first frame has no pose for a node, so the identity was used."),
  ENCODING_GUESSED: warning("An SMD file is not UTF-8, and was read as Windows-1252."),
};
