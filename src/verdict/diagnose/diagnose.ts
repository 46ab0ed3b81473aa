// Names the mistakes behind a mismatch. The whole is searched first, then each action and mesh that is still unexplained.
import type { Cause } from "../../../schemas/report.js";
import type { Explain } from "../../core/issues/explanation.js";
import type { Progress } from "../../core/model/progress.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import type { Pairing } from "../pairing/pairing.js";
import { Confirmation, type Explanation } from "./confirm.js";
import { describeCauses, explainerOf } from "./describe-causes.js";
import { ExportedFile } from "./export/exported-file.js";
import { leastDiagnosed, type Mismatch, type Part, wrongParts } from "./mismatch.js";
import { Problem } from "./problem.js";
import type { Hypothesis } from "./search/hypothesis.js";
import { type Finding, investigate, type Scope } from "./search/investigate.js";

export interface DiagnosisRequest {
  readonly rig: Rig;
  readonly tolerances: Tolerances;
  readonly mismatch: Mismatch;
  /** The causes that `allow` mentions. Explanations made of them are preferred, and are confirmed on every pose. */
  readonly allowed?: readonly string[];
  /** Given where the values are an export's. */
  readonly pairing?: Pairing;
  readonly progress?: Progress;
}

export interface Diagnosis {
  readonly causes: Cause[];
  readonly explain: Explain;
}

/** Budgets, in bones posed or compared. Counting work and not time keeps a report the same on every machine. */
const WORK_ON_THE_WHOLE = 4_000_000;
const WORK_ON_A_PART = 1_500_000;
const WORK_ON_ALL_PARTS = 6_000_000;
const MOST_SEARCHES = 32;
const MOST_ALTERNATIVES = 2;

/** The best explanation of each wrong part so far, followed by the alternatives that reproduce it as well. */
class Explanations {
  readonly byPart: Map<Part, Explanation[]>;

  constructor(private readonly problem: Problem) {
    const { mismatch, rig, tolerance } = problem;
    this.byPart = new Map(wrongParts(mismatch, rig.meshes.length, tolerance).map((part) => [part, []]));
  }

  /** The parts that nothing reproduces yet, the worst first. */
  get open(): Part[] {
    return [...this.byPart].flatMap(([part, [best]]) => (best && this.#isExact(best) ? [] : part));
  }

  add({ explanations, rivals }: Finding): void {
    const better = explanations.filter((explanation) => this.#improves(explanation));
    for (const explanation of better) this.byPart.set(explanation.part, [explanation]);

    const parts = better.filter((explanation) => this.#isExact(explanation)).map(({ part }) => part);
    if (parts.length === 0) return;
    const allowed = rivals.filter((rival) => this.#allows(rival, parts));
    // An export shows every joint on every frame, so what fits it as well only describes the same fault more broadly.
    const asSimple = this.problem.file ? [] : rivals.filter((rival) => rival.length === better[0].hypotheses.length);
    for (const rival of [...new Set([...allowed, ...asSimple])].slice(0, MOST_ALTERNATIVES)) {
      const exact = new Confirmation(this.problem, rival).explain(parts).filter((one) => this.#isExact(one));
      if (exact.length < parts.length && !allowed.includes(rival)) continue;
      for (const explanation of exact) this.byPart.get(explanation.part)?.push(explanation);
    }
  }

  /** An explanation that can turn the verdict has to hold on every pose. */
  completeAllowed(): void {
    const pending = [...this.byPart.values()].flat().filter(
      (one) =>
        !one.isComplete &&
        this.#isExact(one) &&
        this.#allows(
          one.shares.map((s) => s.hypothesis),
          [one.part],
        ),
    );
    for (const hypotheses of new Set(pending.map((one) => one.hypotheses))) {
      const parts = pending.filter((one) => one.hypotheses === hypotheses).map(({ part }) => part);
      const complete = new Confirmation(this.problem, hypotheses).explain(parts, true);
      for (const part of parts) {
        const replaced = (one: Explanation): Explanation[] =>
          one.hypotheses === hypotheses ? complete.filter((other) => other.part === part) : [one];
        this.byPart.set(part, this.byPart.get(part)?.flatMap(replaced) ?? []);
      }
    }
  }

  #improves(explanation: Explanation): boolean {
    const [best] = this.byPart.get(explanation.part) ?? [];
    if (!best) return true;
    if (this.#isExact(best)) return false;
    const namesMore = explanation.shares.length > best.shares.length && explanation.residual <= 1.01 * best.residual;
    return this.#isExact(explanation) || namesMore || explanation.residual < 0.9 * best.residual;
  }

  #isExact({ residual }: Explanation): boolean {
    return residual <= this.problem.tolerance;
  }

  #allows(hypotheses: readonly Hypothesis[], parts: readonly Part[]): boolean {
    return hypotheses.every(
      ({ code, isPermitted }) =>
        this.problem.allowed.includes(code) || parts.every(({ motion }) => isPermitted?.(motion)),
    );
  }
}

/** The first, the last, the second, and so on. The worst error is often a one-off, and the mildest is often shared. */
const fromBothEnds = <Item>(items: readonly Item[]): Item[] =>
  items.map((_, index) => items[index % 2 === 0 ? index / 2 : items.length - (index + 1) / 2]);

/** Each action that is still open, then each of its parts alone. It reads `explanations` as the searches change them. */
function* narrowerScopes(explanations: Explanations): Generator<Scope> {
  const scopeOf = (parts: readonly Part[]): Scope => ({
    poses: parts[0].poses,
    meshes: parts.flatMap(({ mesh }) => (mesh === NONE ? [] : mesh)).sort((a, b) => a - b),
  });
  const searchedAlone = new Map<number, number>();
  for (const motion of fromBothEnds([...new Set(explanations.open.map((part) => part.motion))])) {
    const openParts = (): Part[] => explanations.open.filter((part) => part.motion === motion);
    if (openParts().length > 0) yield scopeOf(openParts());
    for (const part of fromBothEnds(openParts())) {
      // A mesh that two actions have not explained is unlikely to be explained by a third.
      const times = searchedAlone.get(part.mesh) ?? 0;
      if (times >= 2 || !openParts().includes(part)) continue;
      searchedAlone.set(part.mesh, times + 1);
      yield scopeOf([part]);
    }
  }
}

export function diagnose({ rig, tolerances, mismatch, allowed = [], pairing, progress }: DiagnosisRequest): Diagnosis {
  const tolerance = leastDiagnosed(tolerances);
  const file = pairing && new ExportedFile(pairing, tolerance);
  const problem = new Problem(rig, mismatch, tolerance, tolerances.rotationRadius, file, allowed);
  const explanations = new Explanations(problem);
  const searched = new Set<string>();
  const search = (scope: Scope, limit: number): number => {
    const key = `${scope.poses[0]} ${scope.poses.length} ${scope.meshes}`;
    if (searched.has(key)) return 0;
    searched.add(key);
    const { open, byPart } = explanations;
    progress?.("Looking for causes", byPart.size - open.length, byPart.size);
    const meter = { spent: 0, limit };
    for (const finding of investigate(problem, scope, open, meter)) explanations.add(finding);
    return meter.spent;
  };

  search({ poses: [...mismatch.moments.keys()], meshes: [...rig.meshes.keys()] }, WORK_ON_THE_WHOLE);
  let spent = 0;
  for (const scope of narrowerScopes(explanations)) {
    spent += search(scope, WORK_ON_A_PART);
    if (spent > WORK_ON_ALL_PARTS || searched.size > MOST_SEARCHES) break;
  }
  explanations.completeAllowed();

  const found = { problem, byPart: explanations.byPart, tolerance: tolerances.tolerance };
  return { causes: describeCauses(found), explain: explainerOf(found) };
}
