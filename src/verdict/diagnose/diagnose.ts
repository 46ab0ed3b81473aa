// From the errors of `expected` poses to their causes. There is no file to take apart, so mistakes are made on purpose.
import type { Explain } from "../../core/issues/explanation.js";
import type { Issue } from "../../core/issues/issue-list.js";
import { groupBy } from "../../core/math/lists.js";
import type { Progress } from "../../core/model/progress.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import { MISMATCHES } from "../verify/allow.js";
import { type Account, causesOf, type Diagnosis, diagnosisOf, explanationsOf } from "./accounts.js";
import { errorOf, largest, leastDiagnosed, type Mismatch, type Part, wrongParts } from "./mismatch.js";
import { confirm } from "./search/confirm.js";
import { samplerOf } from "./search/sampler.js";
import { search } from "./search/search.js";
import type { SearchInput, Trial } from "./search/trial.js";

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
const MOST_ROUNDS = 3;
const MOST_ALTERNATIVES = 3;

/** For each wrong part that has one, its best account, followed by the alternatives that reproduce it as well. */
function searchAll(problem: SearchInput, progress?: Progress): Map<Part, Account[]> {
  const { rig, mismatch, tolerance } = problem;
  const parts = wrongParts(mismatch, rig.meshes.length, tolerance);
  const found = new Map<Part, Account[]>();
  const isExact = (account?: Account): boolean => !!account && account.residual <= tolerance;
  const isOpen = (part: Part): boolean => !isExact(found.get(part)?.[0]);
  const improves = (account: Account, best?: Account): boolean =>
    !best ||
    isExact(account) ||
    account.residual < (account.shares.length > best.shares.length ? 1.01 : 0.9) * best.residual;

  /** Searches a sample of some poses and meshes, and widens it while the result does not hold. Returns the work done. */
  function investigate(poses: readonly number[], meshes: readonly number[], limit: number): number {
    const budget = { left: limit };
    const sampleOf = samplerOf(problem, meshes, budget);
    const errorAt = (pose: number): number => largest([NONE, ...meshes].map((mesh) => errorOf(mismatch, pose, mesh)));
    let [errors, previous]: [Map<number, number>, Trial?] = [new Map(poses.map((pose) => [pose, errorAt(pose)]))];
    for (let round = 0; round < MOST_ROUNDS && largest(errors.values()) > tolerance; round++) {
      const open = parts.filter(isOpen);
      progress?.("Looking for causes", parts.length - open.length, parts.length);
      const [trial, ...rivals] = search(sampleOf(previous?.hypotheses ?? [], errors), previous?.chosen ?? []);
      if (!trial) break;
      // It is confirmed on every open part, since one mistake often runs through every action.
      const confirmed = confirm(problem, trial.hypotheses, open);
      for (const [part, account] of confirmed.accounts)
        if (improves(account, found.get(part)?.[0])) found.set(part, [account]);
      const closed = open.filter((part) => !isOpen(part));
      for (const { hypotheses } of rivals.slice(0, MOST_ALTERNATIVES)) {
        const { accounts } = confirm(problem, hypotheses, closed);
        if (closed.every((part) => isExact(accounts.get(part))))
          for (const [part, account] of accounts) found.get(part)?.push(account);
      }
      [errors, previous] = [new Map(poses.map((pose) => [pose, confirmed.errors.get(pose) ?? 0])), trial];
      // The sample already holds what is left, unless that is much larger elsewhere.
      if (!trial.isExact && largest(errors.values()) < 2 * trial.worst) break;
    }
    return limit - budget.left;
  }

  investigate([...mismatch.moments.keys()], [...rig.meshes.keys()], WORK_ON_THE_WHOLE);
  // Then each action that is still open, and then each part alone. No scope is searched twice.
  const searched = new Set([`0 ${mismatch.moments.length} ${[...rig.meshes.keys()]}`]);
  let spent = 0;
  for (const scope of [...groupBy(parts, ({ motion }) => motion).values(), ...parts.map((part) => [part])]) {
    const [open, [{ poses }]] = [scope.filter(isOpen), scope];
    const meshes = open.flatMap(({ mesh }) => (mesh === NONE ? [] : mesh)).sort((a, b) => a - b);
    const key = `${poses[0]} ${poses.length} ${meshes}`;
    if (open.length === 0 || searched.has(key)) continue;
    spent += investigate(poses, meshes, WORK_ON_A_PART);
    if (spent > WORK_ON_ALL_PARTS || searched.add(key).size > MOST_SEARCHES) break;
  }
  return found;
}

/** `errors` are the issues of the comparison. The causes of the best accounts come first, then the alternatives. */
export function diagnose(request: DiagnosisRequest, errors: readonly Issue[]): Diagnosis {
  const { rig, tolerances, mismatch, progress } = request;
  const tolerance = leastDiagnosed(tolerances);
  const isMismatch = ({ code }: Issue): boolean => MISMATCHES.includes(code);
  const problem = { rig, mismatch, tolerance, rotationRadius: tolerances.rotationRadius };
  const byPart = errors.some(isMismatch) ? [...searchAll(problem, progress).values()] : [];
  const accountsOf = (issue: Issue): Account[] =>
    byPart.find(([{ motion, mesh }]) => isMismatch(issue) && motion?.name === issue.action && mesh === issue.mesh) ??
    [];
  const best = diagnosisOf(errors, (issue) => accountsOf(issue).slice(0, 1), isMismatch, tolerances);
  const causes = [...best.causes];
  for (let place = 1; place <= MOST_ALTERNATIVES; place++) {
    const accounts = byPart.flatMap((list) => (list[place]?.shares.length <= list[0].shares.length ? list[place] : []));
    causes.push(...causesOf(accounts, tolerance).filter(({ code }) => causes.every((each) => each.code !== code)));
  }
  const explain: Explain = (issue) =>
    best.explain(issue).length > 0 ? accountsOf(issue).flatMap((each) => explanationsOf([each], tolerance)) : [];
  return { ...best, causes, explain };
}
