import type { Explain } from "../../core/issues/explanation.js";
import type { Issue } from "../../core/issues/issue-list.js";
import type { Progress } from "../../core/model/progress.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import { type Account, causesOf, type Diagnosis, diagnosisOf, explanationsOf } from "./accounts.js";
import { Confirmation, type Explanation } from "./confirm.js";
import type { Blame } from "./layers/fault.js";
import { leastDiagnosed, type Mismatch, type Part, wrongParts } from "./mismatch.js";
import { Problem } from "./problem.js";
import { type Finding, investigate, type Scope } from "./search/investigate.js";

export interface DiagnosisRequest {
  readonly rig: Rig;
  readonly tolerances: Tolerances;
  readonly mismatch: Mismatch;
  readonly progress?: Progress;
}

/** Budgets, in bones posed or compared. Counting work and not time keeps a report the same on every machine. */
const WORK_ON_THE_WHOLE = 4_000_000;
const WORK_ON_A_PART = 1_500_000;
const WORK_ON_ALL_PARTS = 6_000_000;
const MOST_SEARCHES = 32;
const MOST_ALTERNATIVES = 3;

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
    for (const rival of rivals.slice(0, MOST_ALTERNATIVES)) {
      const exact = new Confirmation(this.problem, rival).explain(parts).filter((one) => this.#isExact(one));
      if (exact.length === parts.length) for (const each of exact) this.byPart.get(each.part)?.push(each);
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

function searchAll({ rig, tolerances, mismatch, progress }: DiagnosisRequest): Map<Part, Explanation[]> {
  const tolerance = leastDiagnosed(tolerances);
  const problem = new Problem(rig, mismatch, tolerance, tolerances.rotationRadius);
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
  return explanations.byPart;
}

function accountOf({ skeleton, objects, meshes }: Rig, { part, shares, residual }: Explanation): Account {
  const placed = shares.map(({ hypothesis, changed, error, place }) => {
    const blamed = (kind: Blame["kind"], indices: Set<number>, all: readonly { name: string }[]): Blame[] =>
      [...indices].sort((a, b) => a - b).map((index) => ({ kind, name: all[index].name, error: Infinity }));
    const named = [...blamed("bone", changed.bones, skeleton.bones), ...blamed("object", changed.objects, objects)];
    return { fault: hypothesis, blamed: named, error, ...place };
  });
  return { shares: placed, residual, mesh: meshes[part.mesh]?.name, motion: part.motion };
}

/** `errors` are the issues of the comparison. The causes of the best explanations come first, then the alternatives. */
export function diagnose(request: DiagnosisRequest, errors: readonly Issue[]): Diagnosis {
  const { rig, tolerances } = request;
  const mismatches = errors.filter(({ code }) => /^(POSE|OBJECT|VERTEX)_MISMATCH$/.test(code));
  const found = [...(mismatches.length > 0 ? searchAll(request).values() : [])];
  const byPart = found.map((explanations) => explanations.map((each) => accountOf(rig, each)));
  const accountsOf = (issue: Issue): Account[] =>
    byPart.find(([best]) => best && best.motion?.name === issue.action && best.mesh === issue.mesh) ?? [];
  const best = diagnosisOf(
    mismatches,
    (issue) => accountsOf(issue).slice(0, 1),
    () => true,
    tolerances,
  );
  const causes = [...best.causes];
  for (let place = 1; place <= MOST_ALTERNATIVES; place++) {
    const accounts = byPart.flatMap((list) =>
      list[place]?.shares.length <= list[0]?.shares.length ? list[place] : [],
    );
    causes.push(
      ...causesOf(accounts, tolerances.tolerance).filter(({ code }) => !causes.some((cause) => cause.code === code)),
    );
  }
  const explain: Explain = (issue) =>
    mismatches.some(({ code }) => code === issue.code) && best.explain(issue).length > 0
      ? accountsOf(issue).flatMap((account) => explanationsOf([account], tolerances.tolerance))
      : [];
  return { ...best, causes, explain };
}
