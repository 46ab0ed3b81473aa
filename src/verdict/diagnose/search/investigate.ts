// Searches a sample of one scope, confirms the result on the whole parts, and widens the sample if it does not hold.
import { NONE } from "../../../core/model/skeleton.js";
import { Confirmation, type Explanation } from "../confirm.js";
import { errorOf, type Part } from "../mismatch.js";
import type { Problem } from "../problem.js";
import type { Hypothesis } from "./hypothesis.js";
import type { HypothesisResult } from "./hypothesis-result.js";
import { MismatchSampler } from "./mismatch-sampler.js";
import { shownPart } from "./proof.js";
import type { WorkMeter } from "./sample-set.js";
import { Search } from "./search.js";

/** The poses and meshes that one search looks at. It always looks at their bones and objects. */
export interface Scope {
  readonly poses: readonly number[];
  readonly meshes: readonly number[];
}

/** What one round found. */
export interface Finding {
  readonly explanations: readonly Explanation[];
  /** The other sets of hypotheses that reproduced the sample, the narrowest first. */
  readonly rivals: readonly (readonly Hypothesis[])[];
}

const MOST_ROUNDS = 3;

const largest = (values: Iterable<number>): number => [...values].reduce((most, value) => Math.max(most, value), 0);
const codesOf = ({ hypotheses }: HypothesisResult): string[] => hypotheses.map(({ code }) => code);
const breadthOf = ({ hypotheses }: HypothesisResult): number => largest(hypotheses.map(({ rank }) => rank));

/** What is shown of each result, once for each set of causes: the fewest mistakes first, then the narrowest. */
function narrowestFirst(results: readonly HypothesisResult[]): HypothesisResult[] {
  const byBreadth = (a: HypothesisResult, b: HypothesisResult): number =>
    a.hypotheses.length - b.hypotheses.length || breadthOf(a) - breadthOf(b);
  const distinct = new Map<string, HypothesisResult>();
  for (const result of results.toSorted(byBreadth)) {
    // A result that only adds idle mistakes to an earlier one would come to the same.
    const codes = codesOf(result);
    if ([...distinct.values()].some((earlier) => codesOf(earlier).every((code) => codes.includes(code)))) continue;
    const shown = shownPart(result);
    const key = codesOf(shown).sort().join();
    if (key !== "" && !distinct.has(key)) distinct.set(key, shown);
  }
  return [...distinct.values()].sort(byBreadth);
}

/** What is found in the scope is confirmed on all of `parts`, since one mistake often runs through every action. */
export function investigate(problem: Problem, scope: Scope, parts: readonly Part[], meter: WorkMeter): Finding[] {
  const { mismatch, tolerance } = problem;
  const sampler = new MismatchSampler(problem, scope.meshes, meter);
  const inScope = [NONE, ...scope.meshes];
  const errorAt = (pose: number): number => largest(inScope.map((mesh) => errorOf(mismatch.errors[pose], mesh)));
  let errors = new Map(scope.poses.map((pose) => [pose, errorAt(pose)]));
  let previous: HypothesisResult | undefined;
  const findings: Finding[] = [];
  for (let round = 0; round < MOST_ROUNDS && largest(errors.values()) > tolerance; round++) {
    const search = new Search(sampler.sample(previous?.hypotheses ?? [], errors));
    const [result, ...rivals] = narrowestFirst(search.run(previous?.chosen ?? []));
    if (!result) break;
    const confirmation = new Confirmation(problem, result.hypotheses);
    findings.push({ explanations: confirmation.explain(parts), rivals: rivals.map(({ hypotheses }) => hypotheses) });
    errors = new Map(scope.poses.map((pose) => [pose, confirmation.errors.get(pose) ?? 0]));
    previous = result;
    // The sample already holds what is left, unless that is much larger elsewhere.
    if (!result.isExact && largest(errors.values()) < 2 * result.worst) break;
  }
  return findings;
}
