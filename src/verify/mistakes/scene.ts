import type { FrameState } from "../../model/frame.js";
import type { Posed } from "../pose-differences.js";

/** What a mistake reads and writes. */
export interface Scene extends Posed {
  readonly state: FrameState;
}
