// What the search gives a detector, and what it gets back. Detectors are listed by the code of their cause.
import type { CauseCode } from "../../../core/issues/causes.js";
import type { Motion } from "../../../core/model/motion.js";
import type { Mistake } from "../mistakes/mistake.js";
import type { Sample, Trial } from "./trial.js";

export interface DetectorInput extends Sample {
  /** Those that the sample plays. */
  readonly motions: readonly Motion[];
  /** The best that has been found so far. A proposal is made on top of it. */
  readonly trial: Trial;
  /** How wrong the first poses of the sample are with one more mistake. Lower is better. */
  estimate(mistake: Mistake): number;
}

/** Each gives the forms of its mistake that could apply, the likeliest first. */
export type Detectors<Input = DetectorInput> = Partial<Record<CauseCode, (input: Input) => Mistake[]>>;

/** These need no given values, so they can also be asked about an export's keys or weights. */
export type RigDetectors = Detectors<Pick<DetectorInput, "rig" | "motions">>;

export const entriesOf = <Input>(detectors: Detectors<Input>) =>
  Object.entries(detectors) as [CauseCode, (input: Input) => Mistake[]][];

/** The `most` forms that come nearest to the sample. */
export const likeliest = ({ estimate }: DetectorInput, forms: readonly Mistake[], most: number): Mistake[] =>
  forms
    .map((form) => ({ ...form, rare: true, misfit: estimate(form) }))
    .sort((a, b) => a.misfit - b.misfit)
    .slice(0, most);
