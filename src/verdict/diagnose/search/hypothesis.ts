import type { CauseCode } from "../../../core/issues/causes.js";
import type { Mistake } from "../mistakes/mistake.js";

/** One form of one cause. */
export interface Hypothesis extends Mistake {
  readonly code: CauseCode;
  /** The cause's place in the list of detectors. */
  readonly rank: number;
}

export const inOrder = (hypotheses: readonly Hypothesis[]): Hypothesis[] =>
  hypotheses.toSorted((a, b) => a.rank - b.rank);
