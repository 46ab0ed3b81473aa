// Telling moments apart, and naming them in findings.

import type { IssueDetails } from "../issues/issue-list.js";
import { quote } from "../issues/wording.js";
import type { Moment } from "./motion.js";

/** ` in "Walk" at frame 4`, or nothing for the document's own pose. */
export const atMoment = ({ motion, frame }: Moment): string =>
  motion ? ` in ${quote(motion.name)} at frame ${frame}` : "";

export const momentDetails = ({ motion, frame }: Moment): IssueDetails => ({ action: motion?.name, frame });

/** Equal for moments that Blender, which counts frames in float32, cannot tell apart. */
export const momentKey = ({ motion, frame }: Moment): string => (motion ? `${Math.fround(frame)} ${motion.name}` : "");
