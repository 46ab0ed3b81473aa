// Telling moments apart, and naming them in findings.

import type { IssueDetails } from "../issues/issue-list.js";
import { quote } from "../issues/wording.js";
import type { Moment } from "./motion.js";

/** ` in "Walk" at frame 4`, ` in pose 2`, or nothing for the document's own pose. */
export function atMoment({ motion, frame }: Moment): string {
  if (motion?.bases) return ` in ${motion.name}`;
  return motion ? ` in ${quote(motion.name)} at frame ${frame}` : "";
}

export const momentDetails = ({ motion, frame }: Moment): IssueDetails =>
  motion?.bases ? {} : { action: motion?.name, frame };

/** Equal for moments that Blender, which counts frames in float32, cannot tell apart. */
export function momentKey({ motion, frame }: Moment): string {
  if (motion?.bases) return motion.pointer;
  return motion ? `${Math.fround(frame)} ${motion.name}` : "";
}
