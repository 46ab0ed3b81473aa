import { type Issue, IssueList } from "../../core/issues/issue-list.js";
import type { Moment } from "../../core/model/motion.js";
import { referencesAt } from "../../core/model/rig.js";
import type { Evaluator } from "../evaluate/evaluator.js";
import { Comparison } from "./comparison.js";
import { evaluateAsRounded } from "./rounding.js";
import type { Tolerances } from "./tolerances.js";

/** Where our own poses at these moments differ from the rig's `expected` ones. */
export function expectedMismatches(evaluator: Evaluator, moments: readonly Moment[], tolerances: Tolerances): Issue[] {
  const mismatches = new IssueList();
  const comparison = new Comparison(evaluator, tolerances, mismatches);
  for (const reference of referencesAt(evaluator.rig, moments)) {
    evaluateAsRounded(evaluator, reference);
    comparison.add(reference);
  }
  return mismatches.toArray();
}
