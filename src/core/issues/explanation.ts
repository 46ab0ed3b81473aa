import type { Issue } from "./issue-list.js";

/** One cause's part in a mismatch. */
export interface CauseShare {
  readonly code: string;
  /** In world units. Without it, the cause answers for the whole of the mismatch. */
  readonly error?: number;
  /** Every bone that the cause concerns, if it concerns bones. */
  readonly bones?: readonly string[];
}

/** The sets of causes that each explain one mismatch in full, best first. There is none if a part is unexplained. */
export type Explain = (mismatch: Issue) => readonly (readonly CauseShare[])[];
