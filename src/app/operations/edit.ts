// The operations that make one rig from another, and the report on what an edit costs.

import {
  type ConvertOptions,
  convertOptionsSchema,
  mergeOptionsSchema,
  type SimplifyOptions,
  simplifyOptionsSchema,
} from "../../../schemas/editing.js";
import type { Limits } from "../../../schemas/limits.js";
import type { ReportOptions } from "../../../schemas/options.js";
import { type RigReply, rigReplySchema } from "../../../schemas/replies.js";
import type { Report } from "../../../schemas/report.js";
import { reportOmissions } from "../../assets/document/omissions.js";
import { convertRig } from "../../assets/edit/convert/convert-rig.js";
import type { Edit } from "../../assets/edit/edit.js";
import { mergeRigs } from "../../assets/edit/merge/merge-rigs.js";
import { simplifyRig } from "../../assets/edit/simplify/simplify-rig.js";
import { IssueList } from "../../core/issues/issue-list.js";
import { refuse } from "../../core/issues/refusal.js";
import { counted } from "../../core/issues/wording.js";
import { systemOf } from "../../core/model/coordinate-system.js";
import type { Moment } from "../../core/model/motion.js";
import type { Progress } from "../../core/model/progress.js";
import { expectedMismatches } from "../../runtime/compare/expected-mismatches.js";
import { describePlace, placeDetails, worstOf } from "../../runtime/compare/meter.js";
import { tolerancesOf } from "../../runtime/compare/tolerances.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { reportAssumptions } from "../../verdict/checks/assumptions.js";
import { gradeOfDistance, worstGrade } from "../../verdict/verify/grade.js";
import { verifyRig } from "../../verdict/verify/verify-rig.js";
import { loadRigPart, type Operation, RIG_PART, type ValueOutcome } from "./operation.js";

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

export function rigOutcome(edit: Edit, options: ReportOptions, limits: Limits): ValueOutcome<RigReply> {
  const report = editReport(edit, options, limits);
  return { kind: "value", value: { ...edit.result.document, verification: report }, report };
}

export const convertOperation = {
  name: "convert",
  summary: "The rig in other axes and units",
  description:
    "A rig with only clips has every transform converted. One that needs Blender's rules keeps its bones, and the change goes into its placement.",
  options: convertOptionsSchema,
  parts: [RIG_PART],
  reply: rigReplySchema,
  run(parts, options, limits, progress?: Progress) {
    if (options.axes === undefined && options.meters_per_unit === undefined) {
      refuse("INVALID_OPTION", "Give axes, meters_per_unit or both: there is nothing to convert to.");
    }
    const loaded = loadRigPart(parts, limits);
    const { rig } = loaded;
    const from = systemOf(rig.document);
    const system = {
      axes: options.axes ?? from.axes,
      meters_per_unit: options.meters_per_unit ?? from.meters_per_unit,
    };
    const edit = convertRig(loaded, system, tolerancesOf(rig, options.tolerance), limits, progress);
    return rigOutcome(edit, options, limits);
  },
} satisfies Operation<ConvertOptions>;

export const mergeOperation = {
  name: "merge",
  summary: "Bind parts, such as clothes and weapons, to a rig's skeleton",
  description:
    "A part's bones pair with the rig's by name, or by its `joints` table. Paired bones follow the rig; the others are appended.",
  options: mergeOptionsSchema,
  parts: [RIG_PART, { name: "part", description: "A rig document to bind to the first.", holds: "rig", repeats: true }],
  reply: rigReplySchema,
  run(parts, options, limits, progress?: Progress) {
    const files = parts.part?.length ? parts.part : refuse("INVALID_PARTS", 'The part "part" is missing.');
    const loaded = loadRigPart(parts, limits);
    const edit = mergeRigs(loaded, files, tolerancesOf(loaded.rig, options.tolerance), limits, progress);
    return rigOutcome(edit, options, limits);
  },
} satisfies Operation<ReportOptions>;

export const simplifyOperation = {
  name: "simplify",
  summary: "The rig with fewer bones or influences",
  description:
    "Removes named bones, or those that move vertices least. The motion is baked to clips, and the vertex error is reported.",
  options: simplifyOptionsSchema,
  parts: [RIG_PART],
  reply: rigReplySchema,
  run(parts, options, limits, progress?: Progress) {
    const { collapse, replace, target, max_bones, max_influences } = options;
    if ([collapse, replace, target, max_bones, max_influences].every((option) => option === undefined)) {
      refuse("INVALID_OPTION", "Say what to remove, with collapse, replace, max_bones, max_influences or target.");
    }
    return rigOutcome(simplifyRig(loadRigPart(parts, limits), options, limits, progress), options, limits);
  },
} satisfies Operation<SimplifyOptions>;
