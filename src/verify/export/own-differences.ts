import { Evaluator } from "../../evaluate/evaluator.js";
import { IssueList } from "../../issues/issue-list.js";
import type { Moment } from "../../model/motion.js";
import { momentKey, type Rig } from "../../model/rig.js";
import { Comparison } from "../comparison.js";
import type { Gauge } from "../gauge.js";

/** The export is judged by our evaluation of the rig, so that is first held to the rig's own `expected` poses. */
export function reportOwnDifferences(rig: Rig, moments: readonly Moment[], gauge: Gauge, issues: IssueList): void {
  if (rig.references.length === 0) return;
  const wanted = new Set(moments.map(momentKey));
  const found = new IssueList();
  const evaluator = new Evaluator(rig);
  const comparison = new Comparison(evaluator, gauge, found);
  for (const reference of rig.references.filter(({ moment }) => wanted.has(momentKey(moment)))) {
    evaluator.evaluate(reference.moment);
    comparison.add(reference);
  }
  for (const { code, message, ...details } of found.toArray()) {
    const doubt = "The rig differs from its own expected poses, so the export's errors are in doubt.";
    issues.add("EXPECTED_MISMATCH", `${doubt} ${message}`, details, code);
  }
}
