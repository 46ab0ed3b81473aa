import type { Limits } from "../../../schemas/limits.js";
import type { ReportOptions, VerifyOptions, VerifyOutput } from "../../../schemas/options.js";
import type { Report } from "../../../schemas/report.js";
import type { LoadedRig } from "../../assets/document/load.js";
import { reportOmissions } from "../../assets/document/omissions.js";
import { IssueList } from "../../core/issues/issue-list.js";
import { totalVertices } from "../../core/model/mesh.js";
import type { Moment } from "../../core/model/motion.js";
import type { Progress } from "../../core/model/progress.js";
import type { Reference, References } from "../../core/model/reference.js";
import type { Rig } from "../../core/model/rig.js";
import { Comparison } from "../../runtime/compare/comparison.js";
import { evaluateAsRounded } from "../../runtime/compare/rounding.js";
import { tolerancesOf } from "../../runtime/compare/tolerances.js";
import { Evaluator, sharedEvaluator } from "../../runtime/evaluate/evaluator.js";
import { reportAssumptions } from "../checks/assumptions.js";
import { checkRig } from "../checks/check-rig.js";
import { namesFrames, type Scope, scopeOfMoments, scopeOfMotions } from "../checks/scope.js";
import { checkTarget, hasTarget, LOSSES } from "../checks/targets/check-target.js";
import { diagnose } from "../diagnose/diagnose.js";
import { MISMATCHES } from "./allow.js";
import { comparePoses } from "./compare-poses.js";
import { isError, reportOf } from "./report.js";
import { vertexOutputs } from "./vertex-outputs.js";

export interface Verification {
  /** The poses that the caller evaluates or asks about. They include those of the references. */
  readonly moments: Iterable<Moment>;
  /** The same poses, where the caller has them as long lists that are not worth copying. */
  readonly scope?: Scope;
  readonly references: References;
  /** Unless they name frames, `verify` and a target look at the whole of the action, or of every action. */
  readonly options: ReportOptions & Pick<VerifyOptions, "action" | "frame" | "frames">;
  readonly limits: Limits;
  /** Set by `verify`, where comparing nothing is worth reporting, to the severity of that. */
  readonly ifNothingCompared?: "error" | "warning";
  readonly vertexOutputs?: readonly VerifyOutput[];
  readonly progress?: Progress;
}

/** Values in `expected` come from the user's own code, so no export setting is to blame. */
const COMPARE_STEPS =
  "Compare your values with those of `reconstruct`, at the first bone that differs: `matrix_parent` first, then `matrix` and `matrix_skin`.";

/** Checking a bone against a target takes about as long as skinning this many vertices. */
const VERTICES_A_BONE = 50;

export function scopeOf(
  rig: Rig,
  { moments, scope, options, limits, ifNothingCompared }: Omit<Verification, "references">,
): Scope {
  if (namesFrames(options) || !(ifNothingCompared || hasTarget(options))) return scope ?? scopeOfMoments(moments);
  const vertices = totalVertices(rig.meshes);
  const workAFrame = LOSSES.length * (VERTICES_A_BONE * (rig.skeleton.count + rig.objects.length) + vertices);
  return scopeOfMotions(rig, options.action, Math.min(limits.frames, limits.work / workAFrame));
}

function reportNothingCompared(severity: "error" | "warning", issues: IssueList): void {
  const cause =
    severity === "error" ? "no given value is of the poses asked for" : "there is no `expected` pose or export";
  issues.add("NOTHING_COMPARED", `Nothing was compared: ${cause}.`, { severity });
}

/** The report on some moments of a rig. It includes what `loaded.issues` holds, and leaves that list as it is. */
export function verifyRig(loaded: LoadedRig, verification: Verification): Report {
  const { rig } = loaded;
  const { moments, references, options, limits, ifNothingCompared, progress } = verification;
  const issues = new IssueList();
  issues.addAll(loaded.issues.toArray());
  reportAssumptions(rig, moments, issues);
  reportOmissions(rig.document, issues, { hasExport: false });

  const tolerances = tolerancesOf(rig, options.tolerance);
  // Skinning on the shared evaluator would overwrite the vertices of the reply that this report is for.
  const evaluator = references.length > 0 || hasTarget(options) ? new Evaluator(rig) : sharedEvaluator(rig);
  const poseAt = (index: number): Reference => {
    const reference = references.at(index) as Reference;
    evaluateAsRounded(evaluator, reference);
    return reference;
  };
  const comparison = new Comparison(evaluator, tolerances, issues);
  const { mismatch, summaries, ...measured } = comparePoses(comparison, references, poseAt, progress);
  if (ifNothingCompared && measured.compared.poses === 0) reportNothingCompared(ifNothingCompared, issues);

  const scope = scopeOf(rig, verification);
  checkRig(evaluator, scope, tolerances, issues);
  if (hasTarget(options)) checkTarget(evaluator, scope, options, tolerances, issues);

  const found = issues.toArray();
  const findings = {
    ...measured,
    ...diagnose({ rig, tolerances, mismatch, progress }, found.filter(isError)),
    tolerance: tolerances.tolerance,
    dimensions: tolerances,
    issues: found.map((issue) =>
      loaded.locate(MISMATCHES.includes(issue.code) ? { ...issue, fix: COMPARE_STEPS } : issue),
    ),
    truncated: issues.truncated || loaded.issues.truncated,
    ...(ifNothingCompared && summaries.size > 0 && { actions: [...summaries.values()] }),
    ...vertexOutputs(rig, references, verification.vertexOutputs, limits),
  };
  return reportOf(findings, options);
}
