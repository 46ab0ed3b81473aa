import type { FrameState } from "../../../core/model/frame.js";
import type { Moment } from "../../../core/model/motion.js";
import type { Posed } from "../../../runtime/compare/pose-differences.js";

/** A rig with its channels and its pose at one frame. A mistake reads and changes them. */
export interface Evaluation extends Posed {
  readonly state: FrameState;
  /** The moment that was asked for, whichever frame a mistake plays in its place. */
  readonly moment: Moment;
}
