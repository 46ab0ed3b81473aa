// Looks for the mistakes that reproduce a sample: each alone, then by following what helps, then in all likely pairs.
import type { DetectorInput } from "../detector.js";
import { DETECTORS } from "../detectors.js";
import type { Hypothesis } from "./hypothesis.js";
import { HypothesisResult, type SampleSet } from "./hypothesis-result.js";
import { isSpoilt } from "./proof.js";
import { byMisfit, HELPS, hypothesesOf, testHypotheses } from "./test-hypotheses.js";

/** In the units of the work meter. */
const MOST_WORK_ON_PAIRS = 200_000;

const MOST_CHOSEN = 6;
const BEAM = 2;
/** How many of the mistakes that help on one pose are then tried on the whole sample. */
const MOST_PROMOTED = 8;

const isSameMisfit = (a: number, b: number): boolean => Math.abs(a - b) < 1e-4 * Math.min(a, 1);

/** One more mistake on top of a result, tried on the pose that the result gets most wrong. */
interface QuickTest {
  readonly hypothesis: Hypothesis;
  readonly misfit: number;
  readonly effect: "helps" | "none" | "harms";
  /** It spoils a value that was right, which a second mistake would hardly put back. */
  readonly spoils: boolean;
}

function spoils(
  { comparisons: [tried] }: HypothesisResult,
  { comparisons: [base], samples: { tolerance } }: HypothesisResult,
): boolean {
  return tried.distances.some((distance, at) => isSpoilt(base.distances[at], distance, tolerance));
}

function effectOf(result: HypothesisResult, base: HypothesisResult): QuickTest["effect"] {
  if (result.isExact) return "helps";
  if (isSameMisfit(result.misfit, base.misfit)) return "none";
  return result.misfit < base.misfit ? "helps" : "harms";
}

/** The usual forms that have an effect, and the best form of each cause, the most helpful first. */
function worthPairing(quickTests: readonly QuickTest[]): Hypothesis[] {
  const kept: QuickTest[] = [];
  for (const test of quickTests.filter((one) => !one.spoils).sort((a, b) => a.misfit - b.misfit)) {
    const { hypothesis, misfit, effect } = test;
    const ofCause = kept.filter((other) => other.hypothesis.code === hypothesis.code);
    const isIdle = effect === "none" || ofCause.some((other) => isSameMisfit(misfit, other.misfit));
    if (!isIdle && (!hypothesis.rare || ofCause.length === 0)) kept.push(test);
  }
  return kept.map(({ hypothesis }) => hypothesis);
}

/** The best few that improve on `base`, each with other causes. */
function promising(results: readonly HypothesisResult[], base: HypothesisResult): HypothesisResult[] {
  const byCauses = new Map<string, HypothesisResult>();
  for (const result of results.filter(({ misfit }) => misfit < HELPS * base.misfit).sort(byMisfit)) {
    const causes = result.chosen.map(({ code }) => code).join();
    if (!byCauses.has(causes)) byCauses.set(causes, result);
  }
  return [...byCauses.values()].slice(0, BEAM);
}

export class Search {
  /** Every result on the whole sample that was exact, and the best of the others. */
  readonly #exact: HypothesisResult[] = [];
  #best: HypothesisResult | undefined;

  constructor(private readonly samples: SampleSet) {}

  /** The exact results, or else the nearest. `previous` is what explained a smaller sample. */
  run(previous: readonly Hypothesis[]): HypothesisResult[] {
    const root = this.#try([]);
    // Where conventions explain all, one mistake may still do so alone.
    const base = root.isExact ? HypothesisResult.of(this.samples, []) : root;
    const singles = this.#quickTests(base);
    const starts = this.#extend(base, singles);
    if (!this.#isOver && previous.length > 0) this.#follow([this.#try(previous)]);
    this.#follow(starts);
    if (!this.#isOver) this.#follow(this.#pairs(worthPairing(singles), root.worstPose));
    return this.#exact.length > 0 ? this.#exact : [this.#best ?? root];
  }

  get #isSpent(): boolean {
    return this.samples.meter.spent > this.samples.meter.limit;
  }

  get #isOver(): boolean {
    return this.#exact.length > 0 || this.#isSpent;
  }

  #try(chosen: readonly Hypothesis[]): HypothesisResult {
    const result = testHypotheses(this.samples, chosen);
    if (result.isExact) this.#exact.push(result);
    if (!this.#best || result.misfit < this.#best.misfit) this.#best = result;
    return result;
  }

  #input(result: HypothesisResult): DetectorInput {
    const { rig, references, problem } = this.samples;
    const [worst] = result.worstPose.references;
    const played = [worst, ...references].filter(({ moment }) => moment.motion);
    const few = { ...this.samples, references: [...new Set(played)].slice(0, 2) };
    return {
      rig,
      references,
      result,
      motions: [...new Set(played.flatMap(({ moment }) => moment.motion ?? []))],
      problem,
      estimate: (mistake) =>
        this.#isSpent
          ? Infinity
          : HypothesisResult.of(few, [...result.hypotheses, ...hypothesesOf(0, [mistake])]).misfit,
    };
  }

  #quickTests(result: HypothesisResult): QuickTest[] {
    const input = this.#input(result);
    const pose = result.worstPose;
    const base = testHypotheses(pose, result.chosen);
    return DETECTORS.flatMap(({ code, propose }, rank) => {
      if (this.#isSpent || result.chosen.some((hypothesis) => hypothesis.code === code)) return [];
      return hypothesesOf(rank, propose?.(input)).flatMap((hypothesis) => {
        if (this.#isSpent) return [];
        const tried = testHypotheses(pose, [...result.chosen, hypothesis]);
        return {
          hypothesis,
          misfit: tried.isExact ? 0 : tried.misfit,
          effect: effectOf(tried, base),
          spoils: spoils(tried, base),
        };
      });
    });
  }

  /** The best further mistakes. One that does nothing to the worst pose may still explain the others. */
  #extend(result: HypothesisResult, quickTests: readonly QuickTest[]): HypothesisResult[] {
    const tryEach = (some: readonly QuickTest[]): HypothesisResult[] =>
      promising(
        some.flatMap(({ hypothesis, misfit }) =>
          misfit > 0 && this.#isSpent ? [] : this.#try([...result.chosen, hypothesis]),
        ),
        result,
      );
    const helpful = quickTests.filter(({ effect }) => effect === "helps").sort((a, b) => a.misfit - b.misfit);
    const found = tryEach(helpful.filter(({ misfit }, place) => misfit === 0 || place < MOST_PROMOTED));
    const isStuck = found.length === 0 && !this.#isOver && this.samples.references.length > 1;
    return isStuck
      ? tryEach(quickTests.filter(({ effect, hypothesis }) => effect === "none" && !hypothesis.undo))
      : found;
  }

  #follow(start: readonly HypothesisResult[]): void {
    for (let frontier = start; frontier.length > 0; ) {
      const next = frontier.flatMap((result) =>
        this.#isOver || result.chosen.length >= MOST_CHOSEN ? [] : this.#extend(result, this.#quickTests(result)),
      );
      frontier = promising(next, frontier[0]);
    }
  }

  /** Two mistakes can hide each other, so that neither helps alone. */
  #pairs(hypotheses: readonly Hypothesis[], pose: SampleSet): HypothesisResult[] {
    const limit = pose.meter.spent + MOST_WORK_ON_PAIRS;
    const nearest = this.#best as HypothesisResult;
    const toBeat = 0.8 * HypothesisResult.of(pose, nearest.hypotheses).misfit;
    const found: HypothesisResult[] = [];
    for (const [index, second] of hypotheses.entries()) {
      for (const first of hypotheses.slice(0, index).filter(({ code }) => code !== second.code)) {
        if (pose.meter.spent > limit || this.#isOver) return promising(found, nearest);
        const result = testHypotheses(pose, [first, second]);
        if (result.isExact || result.misfit < toBeat) found.push(this.#try([first, second]));
      }
    }
    return promising(found, nearest);
  }
}
