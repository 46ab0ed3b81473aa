import type { Limits } from "../../schemas/limits.js";
import type { ReportOptions } from "../../schemas/options.js";
import type { Report } from "../../schemas/report.js";
import type { LoadedRig } from "../document/load.js";
import { Evaluator } from "../evaluate/evaluator.js";
import { IssueList } from "../issues/issue-list.js";
import type { Moment } from "../model/motion.js";
import type { Reference } from "../model/reference.js";
import { reportAssumptions } from "./assumptions.js";
import { Comparison } from "./comparison.js";
import { gaugeOf } from "./gauge.js";
import { reportOf } from "./report.js";

/** References by position, so that they can be made on demand, as an export's frames are. An array is one. */
export interface References {
  readonly length: number;
  at(index: number): Reference | undefined;
}

export interface Verification {
  /** The poses that the caller evaluates or asks about. They include those of the references. */
  readonly moments: readonly Moment[];
  readonly references: References;
  readonly options: ReportOptions;
  readonly limits: Limits;
  /** Set if comparing nothing is worth reporting, to the severity of that. */
  readonly ifNothingCompared?: "error" | "warning";
}

/** The report on some moments of a rig. It includes what `loaded.issues` holds, and leaves that list as it is. */
export function verifyRig(
  loaded: LoadedRig,
  { moments, references, options, ifNothingCompared }: Verification,
): Report {
  const { rig } = loaded;
  const issues = new IssueList();
  issues.addAll(loaded.issues.toArray());
  reportAssumptions(rig, moments, issues);

  const gauge = gaugeOf(rig, options.tolerance);
  const evaluator = new Evaluator(rig);
  const comparison = new Comparison(evaluator, gauge, issues);
  for (let index = 0; index < references.length; index++) {
    const reference = references.at(index) as Reference;
    evaluator.evaluate(reference.moment);
    comparison.add(reference);
  }
  if (ifNothingCompared && comparison.compared.poses === 0) {
    const cause =
      ifNothingCompared === "error"
        ? "no given value is of the poses asked for"
        : "there is no `expected` pose or export";
    issues.add("NOTHING_COMPARED", `Nothing was compared: ${cause}.`, { severity: ifNothingCompared });
  }

  return reportOf({
    tolerance: gauge.tolerance,
    compared: comparison.compared,
    max_error: comparison.maxError,
    issues: issues.toArray().map(loaded.locate),
    truncated: issues.truncated || loaded.issues.truncated,
  });
}
