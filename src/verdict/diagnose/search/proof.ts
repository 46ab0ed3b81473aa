// The test that a mistake has to pass before it is named as a cause.
import type { Hypothesis } from "./hypothesis.js";
import { HypothesisResult } from "./hypothesis-result.js";

/** A value counts as explained once its error has shrunk to this share. */
const MOSTLY = 1 / 5;
/** It counts as reproduced once its error is within the tolerance, or has shrunk to this share. */
const ALL_BUT = 1 / 100;
const LEAST_SHARE_REPRODUCED = 0.5;
const FEWEST_EXPLAINED = 4;
const LEAST_SHARE_EXPLAINED = 0.75;

/** Whether a mistake makes a value plainly wrong that was right without it. */
export const isSpoilt = (before: number, after: number, tolerance: number): boolean =>
  before <= tolerance && after > 10 * tolerance;

/** Counts the values that a mistake changes, and those of them from which it removes most of the error. */
export class Tally {
  changed = 0;
  explained = 0;
  reproduced = 0;
  /** The largest error without the mistake. */
  worstBefore = 0;

  constructor(private readonly tolerance: number) {}

  /** Takes one value's error without the mistake and with it. */
  add(before: number, after: number): void {
    if (before > this.worstBefore) this.worstBefore = before;
    if (Math.abs(before - after) <= this.tolerance / 2) return;
    this.changed++;
    if (!(after <= MOSTLY * before)) return;
    this.explained++;
    if (after <= Math.max(this.tolerance, ALL_BUT * before)) this.reproduced++;
  }

  /** A mistake that only happens to lean the way of some noise fails this test. */
  get isShown(): boolean {
    const { changed, explained, reproduced } = this;
    return (
      explained >= Math.max(FEWEST_EXPLAINED, LEAST_SHARE_EXPLAINED * changed) &&
      reproduced >= LEAST_SHARE_REPRODUCED * changed
    );
  }
}

const without = ({ samples, hypotheses }: HypothesisResult, hypothesis: Hypothesis): HypothesisResult =>
  HypothesisResult.of(
    samples,
    hypotheses.filter((other) => other !== hypothesis),
  );

/** A mistake is shown if the result is exact only with it, or if it explains most of the values that it changes. */
function isShown(result: HypothesisResult, lacking: HypothesisResult): boolean {
  if (lacking.isExact) return false;
  if (result.isExact && result.worst <= MOSTLY * lacking.worst) return true;
  const tally = new Tally(result.samples.tolerance);
  for (const [pose, { distances }] of result.comparisons.entries()) {
    for (const [at, distance] of distances.entries()) tally.add(lacking.comparisons[pose].distances[at], distance);
  }
  return tally.isShown;
}

/** The result with only the mistakes that are shown. The least useful goes first, and the others are judged again. */
export function shownPart(whole: HypothesisResult): HypothesisResult {
  for (let result = whole; ; ) {
    const unshown = result.hypotheses
      .map((hypothesis) => without(result, hypothesis))
      .filter((lacking) => !isShown(result, lacking));
    if (unshown.length === 0) return result;
    result = unshown.reduce((best, other) => (other.misfit < best.misfit ? other : best));
  }
}
