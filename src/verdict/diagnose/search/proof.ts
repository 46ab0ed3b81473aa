// The test that a mistake has to pass before it is named as a cause.
import { Trial } from "./trial.js";

/** A value counts as explained once its error has shrunk to this share. */
const LEFT_IF_EXPLAINED = 1 / 5;
/** It counts as reproduced once its error is within the tolerance, or has shrunk to this share. */
const LEFT_IF_REPRODUCED = 1 / 100;
const FEWEST_EXPLAINED = 4;

/** Counts the values that a mistake changes, and those of them from which it removes most of the error. */
export class Tally {
  changed = 0;
  explained = 0;
  reproduced = 0;
  /** The largest error without the mistake. */
  worstBefore = 0;

  constructor(private readonly tolerance: number) {}

  /** Takes the errors of some values without the mistake and with it. */
  add(without: Float64Array, made: Float64Array): void {
    for (let at = 0; at < made.length; at++) {
      const [before, after] = [without[at], made[at]];
      if (before > this.worstBefore) this.worstBefore = before;
      if (Math.abs(before - after) <= this.tolerance / 2) continue;
      this.changed++;
      if (!(after <= LEFT_IF_EXPLAINED * before)) continue;
      this.explained++;
      if (after <= Math.max(this.tolerance, LEFT_IF_REPRODUCED * before)) this.reproduced++;
    }
  }

  /** A mistake that only happens to lean the way of some noise fails this test. */
  get isShown(): boolean {
    return this.explained >= Math.max(FEWEST_EXPLAINED, 0.75 * this.changed) && this.reproduced >= 0.5 * this.changed;
  }
}

/** A mistake is shown if the trial is exact only with it, or if it explains most of the values that it changes. */
function isShown(trial: Trial, lacking: Trial): boolean {
  if (lacking.isExact) return false;
  if (trial.isExact && trial.worst <= LEFT_IF_EXPLAINED * lacking.worst) return true;
  const tally = new Tally(trial.sample.tolerance);
  for (const [pose, { distances }] of trial.comparisons.entries())
    tally.add(lacking.comparisons[pose].distances, distances);
  return tally.isShown;
}

/** The trial with only the mistakes that are shown. The least useful goes first, and the others are judged again. */
export function shownPart(trial: Trial): Trial {
  const [unshown] = trial.hypotheses
    .map((_, index) => Trial.of(trial.sample, trial.hypotheses.toSpliced(index, 1)))
    .filter((lacking) => !isShown(trial, lacking))
    .sort((a, b) => a.misfit - b.misfit);
  return unshown ? shownPart(unshown) : trial;
}
