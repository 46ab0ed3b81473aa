// Looks for the mistakes that reproduce a sample: each alone, then by following what helps, then in blind pairs.
import type { Motion } from "../../model/motion.js";
import type { Reference } from "../../model/reference.js";
import { SUSPECTS } from "../causes/suspects.js";
import type { Mistake } from "../mistakes/mistake.js";
import { type Evidence, type Guess, inOrder } from "./suspect.js";
import { type Bench, Trial } from "./trial.js";

/** Budgets, in bones posed or compared. Counting work and not time keeps a report the same on every machine. */
const MOST_WORK = 6_000_000;
const MOST_WORK_ON_PAIRS = 400_000;

const MOST_CHOSEN = 6;
const BEAM = 2;
/** A mistake is worth following if it takes the loss below this share of what it was. */
const HELPS = 0.98;

const guessesOf = (rank: number, mistakes: readonly Mistake[] = []): Guess[] =>
  mistakes.map((mistake) => ({ ...mistake, code: SUSPECTS[rank].code, rank }));

/** Exact trials are equally good, and keep their order. */
const byLoss = (a: Trial, b: Trial): number => (a.isExact ? 0 : a.loss) - (b.isExact ? 0 : b.loss);

const isSameResult = (a: Trial, b: Trial): boolean => Math.abs(a.loss - b.loss) < 1e-3 * Math.min(a.loss, 1);

/** Reads the conventions off what is left wrong. One alone may not help, as with other axes in other units. */
function withConventions(bare: Trial): Trial {
  let [trial, best] = [bare, bare];
  for (const [rank, { code, readOff }] of SUSPECTS.entries()) {
    if (!readOff || trial.isExact || bare.chosen.some((guess) => guess.code === code)) continue;
    const before = trial;
    trial =
      guessesOf(rank, readOff(before))
        .map((guess) => before.undoing(guess))
        .sort(byLoss)[0] ?? before;
    if (trial.isExact || trial.loss < HELPS * best.loss) best = trial;
  }
  return best;
}

const tryOut = (bench: Bench, chosen: readonly Guess[]): Trial => withConventions(Trial.of(bench, inOrder(chosen)));

export class Search {
  /** Every trial on the whole sample that was exact, and the best of the others. */
  readonly #exact: Trial[] = [];
  #best: Trial;
  readonly #root: Trial;

  constructor(
    private readonly bench: Bench,
    private readonly posesOf: (motion: Motion) => readonly Reference[],
  ) {
    this.#root = tryOut(bench, []);
    this.#best = this.#root;
    if (this.#root.isExact) this.#exact.push(this.#root);
  }

  /** The exact trials, or else the nearest. `lead` is what explained a smaller sample. */
  run(lead: readonly Guess[]): Trial[] {
    const singles = this.#extend(this.#root.isExact ? Trial.of(this.bench, []) : this.#root);
    if (this.#exact.length === 0 && lead.length > 0) this.#follow([this.#try(lead)]);
    this.#follow(this.#promising(singles, this.#root));
    if (this.#exact.length === 0) this.#follow(this.#pairs(singles));
    return this.#exact.length > 0 ? this.#exact : [this.#best];
  }

  get #isSpent(): boolean {
    return this.bench.meter.spent > MOST_WORK;
  }

  #try(chosen: readonly Guess[]): Trial {
    const trial = tryOut(this.bench, chosen);
    if (trial.isExact) this.#exact.push(trial);
    if (trial.loss < this.#best.loss) this.#best = trial;
    return trial;
  }

  #evidence(trial: Trial): Evidence {
    const { rig, references } = this.bench;
    const glance = { ...this.bench, references: references.filter(({ moment }) => moment.motion).slice(0, 2) };
    return {
      rig,
      references,
      trial,
      motions: [...new Set(references.flatMap(({ moment }) => moment.motion ?? []))],
      posesOf: this.posesOf,
      estimate: (mistake) =>
        this.#isSpent ? Infinity : Trial.of(glance, [...trial.guesses, ...guessesOf(0, [mistake])]).loss,
    };
  }

  /** The trial with each further mistake. */
  #extend(trial: Trial): Trial[] {
    const evidence = this.#evidence(trial);
    return SUSPECTS.flatMap(({ code, propose }, rank) => {
      if (this.#isSpent || trial.chosen.some((guess) => guess.code === code)) return [];
      return guessesOf(rank, propose?.(evidence)).flatMap((guess) =>
        this.#isSpent ? [] : this.#try([...trial.chosen, guess]),
      );
    });
  }

  /** The best few that improve on `base`, each with other causes. */
  #promising(trials: readonly Trial[], base: Trial): Trial[] {
    const byCauses = new Map<string, Trial>();
    for (const trial of trials.filter(({ loss }) => loss < HELPS * base.loss).sort(byLoss)) {
      const causes = trial.chosen.map(({ code }) => code).join();
      if (!byCauses.has(causes)) byCauses.set(causes, trial);
    }
    return [...byCauses.values()].slice(0, BEAM);
  }

  #follow(start: readonly Trial[]): void {
    for (let frontier = start; frontier.length > 0 && this.#exact.length === 0; ) {
      const next = frontier.flatMap((trial) =>
        this.#exact.length > 0 || trial.chosen.length >= MOST_CHOSEN ? [] : this.#promising(this.#extend(trial), trial),
      );
      frontier = this.#promising(next, frontier[0]);
    }
  }

  /** The usual forms that have an effect, and the best form of each cause, the most helpful first. */
  #worthPairing(singles: readonly Trial[]): Guess[] {
    const kept: Trial[] = [];
    for (const trial of singles.toSorted(byLoss)) {
      const [{ code, rare, undo }] = trial.chosen;
      const ofCause = kept.filter(({ chosen }) => chosen[0].code === code);
      const isRedundant = [...ofCause, ...(undo && !rare ? [] : [this.#root])].some((other) =>
        isSameResult(trial, other),
      );
      if (!isRedundant && (!rare || ofCause.length === 0)) kept.push(trial);
    }
    return kept.map(({ chosen }) => chosen[0]);
  }

  /** Two mistakes can hide each other, so that neither helps alone. Pairs are first tried on the worst pose only. */
  #pairs(singles: readonly Trial[]): Trial[] {
    const { bench } = this;
    const glance = { ...bench, references: bench.references.slice(0, 1) };
    const guesses = this.#worthPairing(singles);
    const limit = Math.min(MOST_WORK, bench.meter.spent + MOST_WORK_ON_PAIRS);
    const nearest = this.#best;
    const toBeat = 0.8 * Trial.of(glance, nearest.guesses).loss;
    const found: Trial[] = [];
    for (const [index, second] of guesses.entries()) {
      for (const first of guesses.slice(0, index).filter(({ code }) => code !== second.code)) {
        if (bench.meter.spent > limit || this.#exact.length > 0) return this.#promising(found, nearest);
        const trial = tryOut(glance, [first, second]);
        if (trial.isExact || trial.loss < toBeat) found.push(this.#try([first, second]));
      }
    }
    return this.#promising(found, nearest);
  }
}
