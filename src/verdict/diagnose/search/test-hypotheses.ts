// One step of the search: some chosen mistakes, and the conventions that can be read off on top of them.
import { DETECTORS } from "../detectors.js";
import type { Mistake } from "../mistakes/mistake.js";
import { type Hypothesis, inOrder } from "./hypothesis.js";
import { HypothesisResult, type SampleSet } from "./hypothesis-result.js";

/** A mistake is worth following if it takes the misfit below this share of what it was. */
export const HELPS = 0.98;

export const hypothesesOf = (rank: number, mistakes: readonly Mistake[] = []): Hypothesis[] =>
  mistakes.map((mistake) => ({ ...mistake, code: DETECTORS[rank].code, rank }));

/** Exact results are equally good, and keep their order. */
export const byMisfit = (a: HypothesisResult, b: HypothesisResult): number =>
  (a.isExact ? 0 : a.misfit) - (b.isExact ? 0 : b.misfit);

/** Reads the conventions off what is left wrong. One alone may not help, as with other axes in other units. */
function withConventions(bare: HypothesisResult): HypothesisResult {
  let [stacked, best] = [bare, bare];
  for (const [rank, { code, infer }] of DETECTORS.entries()) {
    if (!infer || best.isExact || bare.chosen.some((hypothesis) => hypothesis.code === code)) continue;
    const onTopOf = (result: HypothesisResult): HypothesisResult =>
      hypothesesOf(rank, infer(result))
        .map((hypothesis) => result.undoing(hypothesis))
        .sort(byMisfit)[0] ?? result;
    // An earlier one may have fitted by chance.
    const alone = stacked === bare ? [] : [onTopOf(bare)];
    stacked = onTopOf(stacked);
    for (const result of [...alone, stacked])
      if (!best.isExact && (result.isExact || result.misfit < HELPS * best.misfit)) best = result;
  }
  return best;
}

export const testHypotheses = (samples: SampleSet, chosen: readonly Hypothesis[]): HypothesisResult =>
  withConventions(HypothesisResult.of(samples, inOrder(chosen)));
