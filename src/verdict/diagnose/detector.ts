// Each file in ./causes exports one detector. It proposes mistakes, and the search tests them.
import type { CauseCode } from "../../core/issues/causes.js";
import type { Motion } from "../../core/model/motion.js";
import type { Reference } from "../../core/model/reference.js";
import type { Rig } from "../../core/model/rig.js";
import type { Mistake } from "./mistakes/mistake.js";
import type { Problem } from "./problem.js";
import type { HypothesisResult } from "./search/hypothesis-result.js";

export interface DetectorInput {
  readonly problem: Problem;
  /** Its meshes have only the vertices of the sample. */
  readonly rig: Rig;
  /** A few of the references, the worst first. */
  readonly references: readonly Reference[];
  /** Those that the sample plays. */
  readonly motions: readonly Motion[];
  /** The best that has been found so far. A proposal is made on top of it. */
  readonly result: HypothesisResult;
  /** How wrong the first poses of the sample are with one more mistake. Lower is better. */
  estimate(mistake: Mistake): number;
}

/** A detector that needs no given values, so it can also be asked about an export's keys or weights. */
export interface RigDetector {
  readonly code: CauseCode;
  propose(input: Pick<DetectorInput, "rig" | "motions">): Mistake[];
}

export interface CauseDetector {
  readonly code: CauseCode;
  /** The forms of the mistake that could apply here, the likeliest first. */
  propose?(input: DetectorInput): Mistake[];
  /**
   * For a convention that can be inferred from the values: the forms that fit what a result still has wrong.
   * It is asked about every result, so it must be quick, and its mistakes may have only `undo`.
   */
  infer?(result: HypothesisResult): Mistake[];
}
