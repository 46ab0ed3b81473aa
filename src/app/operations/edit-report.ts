import type { Limits } from "../../../schemas/limits.js";
import type { ReportOptions } from "../../../schemas/options.js";
import type { RigReply } from "../../../schemas/replies.js";
import type { Report } from "../../../schemas/report.js";
import { reportOmissions } from "../../assets/document/omissions.js";
import type { Edit } from "../../assets/edit/edit.js";
import { IssueList } from "../../core/issues/issue-list.js";
import { counted } from "../../core/issues/wording.js";
import type { Moment } from "../../core/model/motion.js";
import { expectedMismatches } from "../../runtime/compare/expected-mismatches.js";
import { describePlace, placeDetails, worstOf } from "../../runtime/compare/meter.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { reportAssumptions } from "../../verdict/checks/assumptions.js";
import { gradeOfDistance, worstGrade } from "../../verdict/verify/grade.js";
import { verifyRig } from "../../verdict/verify/verify-rig.js";

/** A bake holds our poses. If the document expects others, whoever uses the result should know. */
function reportBakedMoments({ loaded: { rig, issues }, tolerances }: Edit, moments: readonly Moment[]): void {
  reportAssumptions(rig, moments, issues);
  reportOmissions(rig.document, issues, { hasExport: true });
  for (const { code, message, ...details } of expectedMismatches(new Evaluator(rig), moments, tolerances)) {
    issues.add(code, `What was baked is not what \`expected\` has. ${message}`, { ...details, severity: "warning" });
  }
}

/** `target`, `max_bones` and `max_influences` are checked on the result. Distances are in the rig's world units. */
export function editReport(edit: Edit, options: ReportOptions, limits: Limits): Report {
  const { loaded, result, moments, bakedMoments, cost, tolerances } = edit;
  if (bakedMoments) reportBakedMoments(edit, bakedMoments);
  const issues = new IssueList();
  issues.addAll(loaded.issues.toArray().map(loaded.locate));
  issues.truncated ||= loaded.issues.truncated;
  const worst = worstOf(result.meshes.length > 0 ? cost.ofMeshes : [cost.ofNodes]);
  const outcome =
    worst.error > 0 ? `the worst is off: ${describePlace(worst, tolerances.unit)}` : "there is no difference";
  const message = `The result was played beside the rig in ${counted(cost.compared.poses, "pose")}, and ${outcome}.`;
  issues.add("ERROR_MEASURED", message, placeDetails(worst));

  const report = verifyRig(
    { rig: result, issues, quaternionOrder: "wxyz", locate: (issue) => issue },
    { moments, references: [], options: { ...options, tolerance: tolerances.tolerance }, limits },
  );
  // Distances are the rig's, and the result may be in another unit.
  const { size, unit, tolerance } = tolerances;
  const isOff = cost.max_error.vertex > tolerance;
  const grade = isOff ? worstGrade([report.grade, gradeOfDistance(cost.max_error.vertex, size)]) : report.grade;
  return { ...report, grade, size, unit, compared: cost.compared, max_error: cost.max_error };
}

export function rigOutcome(
  edit: Edit,
  options: ReportOptions,
  limits: Limits,
): { kind: "value"; value: RigReply; report: Report } {
  const report = editReport(edit, options, limits);
  return { kind: "value", value: { ...edit.result.document, verification: report }, report };
}
