// Looks for the mistakes that reproduce a sample: each alone, then by following what helps, then in all likely pairs.
import type { CauseCode } from "../../../core/issues/causes.js";
import { groupBy } from "../../../core/math/lists.js";
import { largest } from "../mismatch.js";
import type { Mistake } from "../mistakes/mistake.js";
import type { DetectorInput } from "./detector.js";
import { DETECTORS, INFERENCES } from "./detectors.js";
import { shownPart } from "./proof.js";
import { type Hypothesis, type Sample, Trial } from "./trial.js";

/** In the units of the sample's budget. */
const MOST_WORK_ON_PAIRS = 200_000;
const MOST_CHOSEN = 6;
const BEAM = 2;
/** How many of the mistakes that help on one pose are then tried on the whole sample. */
const MOST_PROMOTED = 8;
/** A mistake is worth following if it takes the misfit below this share of what it was. */
const HELPS = 0.98;

const hypothesisOf = (code: CauseCode, mistake: Mistake): Hypothesis => ({
  ...mistake,
  code,
  rank: DETECTORS.findIndex(([other]) => other === code),
});

/** Exact trials are equally good, and keep their order. */
const scoreOf = ({ isExact, misfit }: Trial): number => (isExact ? 0 : misfit);
const byScore = (a: Trial, b: Trial): number => scoreOf(a) - scoreOf(b);
const byRank = (a: Hypothesis, b: Hypothesis): number => a.rank - b.rank;
const isSameMisfit = (a: number, b: number): boolean => Math.abs(a - b) < 1e-4 * Math.min(a, 1);
const codesOf = (hypotheses: readonly Hypothesis[]): string[] => hypotheses.map(({ code }) => code).sort();

/** Makes the mistakes, and reads the conventions off what is left wrong. One alone may not help, as with axes and units. */
function tryOn(sample: Sample, chosen: readonly Hypothesis[]): Trial {
  const bare = Trial.of(sample, chosen.toSorted(byRank));
  let [stacked, best] = [bare, bare];
  for (const [code, infer] of INFERENCES) {
    if (best.isExact || chosen.some((hypothesis) => hypothesis.code === code)) continue;
    const onTopOf = (trial: Trial): Trial =>
      infer(trial)
        .map((mistake) => trial.undoing(hypothesisOf(code, mistake)))
        .sort(byScore)[0] ?? trial;
    // An earlier one may have fitted by chance.
    const alone = stacked === bare ? [] : [onTopOf(bare)];
    stacked = onTopOf(stacked);
    for (const trial of [...alone, stacked]) if (!best.isExact && scoreOf(trial) < HELPS * best.misfit) best = trial;
  }
  return best;
}

/** One more mistake on top of a trial, made on the pose that the trial gets most wrong. */
interface QuickTest {
  readonly hypothesis: Hypothesis;
  readonly score: number;
  readonly effect: "helps" | "none" | "harms";
  /** It makes a value plainly wrong that was right, which a second mistake would hardly put back. */
  readonly spoils: boolean;
}

function quickTest(base: Trial, hypothesis: Hypothesis): QuickTest {
  const tried = tryOn(base.sample, [...base.chosen, hypothesis]);
  const [[before], [after], { tolerance }] = [base.comparisons, tried.comparisons, base.sample];
  const spoils = after.distances.some((distance, at) => before.distances[at] <= tolerance && distance > 10 * tolerance);
  const score = scoreOf(tried);
  const effect = isSameMisfit(score, base.misfit) ? "none" : score <= base.misfit ? "helps" : "harms";
  return { hypothesis, score, effect, spoils };
}

/** The usual forms that have an effect, and the best form of each cause. */
function worthPairing(tests: readonly QuickTest[]): Hypothesis[] {
  const kept: QuickTest[] = [];
  for (const test of tests.filter(({ spoils, effect }) => !spoils && effect !== "none")) {
    const ofCause = kept.filter(({ hypothesis }) => hypothesis.code === test.hypothesis.code);
    if (ofCause.every((other) => !test.hypothesis.rare && !isSameMisfit(test.score, other.score))) kept.push(test);
  }
  return kept.map(({ hypothesis }) => hypothesis);
}

/** The best few that improve on `base`, each with other causes. */
function promising(trials: readonly Trial[], base: Trial): Trial[] {
  const better = trials.filter(({ misfit }) => misfit < HELPS * base.misfit).sort(byScore);
  return [...groupBy(better, ({ chosen }) => codesOf(chosen).join()).values()].slice(0, BEAM).map(([best]) => best);
}

/** What is shown of each trial, once for each set of causes: the fewest mistakes first, then the narrowest. */
function narrowestFirst(trials: readonly Trial[]): Trial[] {
  const breadthOf = ({ hypotheses }: Trial): number =>
    hypotheses.length * DETECTORS.length + largest(hypotheses.map(({ rank }) => rank));
  const byBreadth = (a: Trial, b: Trial): number => breadthOf(a) - breadthOf(b);
  const kept: Trial[] = [];
  // A trial that only adds idle mistakes to an earlier one would come to the same.
  const isNew = ({ hypotheses }: Trial): boolean =>
    !kept.some((earlier) => earlier.hypotheses.every(({ code }) => codesOf(hypotheses).includes(code)));
  for (const trial of trials.toSorted(byBreadth)) {
    const shown = isNew(trial) && shownPart(trial);
    if (shown && shown.hypotheses.length > 0) kept.push(shown);
  }
  return kept.sort(byBreadth);
}

/** The trials that reproduce the sample, or else the nearest. `previous` is what explained a smaller sample. */
export function search(sample: Sample, previous: readonly Hypothesis[]): Trial[] {
  const { budget, references } = sample;
  const exact: Trial[] = [];
  let nearest: Trial | undefined;
  const isOver = (): boolean => exact.length > 0 || budget.left < 0;

  function attempt(chosen: readonly Hypothesis[]): Trial {
    const trial = tryOn(sample, chosen);
    if (trial.isExact) exact.push(trial);
    if (!nearest || trial.misfit < nearest.misfit) nearest = trial;
    return trial;
  }

  /** The most helpful first. */
  function quickTests(trial: Trial): QuickTest[] {
    const base = tryOn(trial.worstPose, trial.chosen);
    const played = [...new Set([...base.sample.references, ...references])].filter(({ moment }) => moment.motion);
    const motions = [...new Set(played.flatMap(({ moment }) => moment.motion ?? []))];
    const few = { ...sample, references: played.slice(0, 2) };
    const tests = DETECTORS.flatMap(([code, propose]) => {
      if (budget.left < 0 || trial.chosen.some((hypothesis) => hypothesis.code === code)) return [];
      const estimate: DetectorInput["estimate"] = (mistake) =>
        budget.left < 0 ? Infinity : Trial.of(few, [...trial.hypotheses, hypothesisOf(code, mistake)]).misfit;
      const forms = propose({ ...sample, trial, motions, estimate });
      return forms.flatMap((form) => (budget.left < 0 ? [] : quickTest(base, hypothesisOf(code, form))));
    });
    return tests.sort((a, b) => a.score - b.score);
  }

  /** The best further mistakes. One that does nothing to the worst pose may still explain the others. */
  function extend(trial: Trial, tests = quickTests(trial)): Trial[] {
    const attemptOf = ({ hypothesis, score }: QuickTest) =>
      score > 0 && budget.left < 0 ? [] : attempt([...trial.chosen, hypothesis]);
    const helpful = tests.filter(
      ({ effect, score }, place) => effect === "helps" && (score === 0 || place < MOST_PROMOTED),
    );
    const found = promising(helpful.flatMap(attemptOf), trial);
    if (found.length > 0 || isOver() || references.length === 1) return found;
    return promising(tests.filter((test) => test.effect === "none" && !test.hypothesis.undo).flatMap(attemptOf), trial);
  }

  function follow(frontier: readonly Trial[]): void {
    const next = frontier.flatMap((trial) => (isOver() || trial.chosen.length >= MOST_CHOSEN ? [] : extend(trial)));
    if (next.length > 0) follow(promising(next, frontier[0]));
  }

  /** Two mistakes can hide each other, so that neither helps alone. */
  function pairs(hypotheses: readonly Hypothesis[], pose: Sample, base: Trial): Trial[] {
    const [floor, toBeat] = [budget.left - MOST_WORK_ON_PAIRS, 0.8 * Trial.of(pose, base.hypotheses).misfit];
    const found = hypotheses.flatMap((second, index) =>
      hypotheses.slice(0, index).flatMap((first) => {
        if (first.code === second.code || budget.left < floor || isOver()) return [];
        return scoreOf(tryOn(pose, [first, second])) < toBeat ? attempt([first, second]) : [];
      }),
    );
    return promising(found, base);
  }

  const root = attempt([]);
  // Where conventions explain all, one mistake may still do so alone.
  const base = root.isExact ? Trial.of(sample, []) : root;
  const singles = quickTests(base);
  const starts = extend(base, singles);
  if (!isOver() && previous.length > 0) follow([attempt(previous)]);
  follow(starts);
  if (!isOver()) follow(pairs(worthPairing(singles), root.worstPose, nearest ?? root));
  return narrowestFirst(exact.length > 0 ? exact : [nearest ?? root]);
}
