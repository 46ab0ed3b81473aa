// Compares a rig with every reference, and sums up each action.

import type { ActionSummary, Report } from "../../../schemas/report.js";
import type { IssueList } from "../../core/issues/issue-list.js";
import type { Moment, Motion } from "../../core/model/motion.js";
import type { Progress } from "../../core/model/progress.js";
import type { Reference, References } from "../../core/model/reference.js";
import { type BoneRole, Comparison, type PoseErrors } from "../../runtime/compare/comparison.js";
import { evaluateAsRounded } from "../../runtime/compare/rounding.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { BoundedReferences } from "../pairing/references.js";

export interface PosesToCompare {
  readonly references: References;
  readonly tolerances: Tolerances;
  readonly issues: IssueList;
  readonly roles?: readonly BoneRole[];
  readonly progress?: Progress;
  /** Brings the evaluator to the reference's pose. By default it plays the reference's moment. */
  readonly evaluate?: (reference: Reference) => void;
}

export interface ComparedPoses extends Pick<Report, "compared" | "max_error"> {
  readonly mismatch: { references: References; moments: Moment[]; errors: PoseErrors[] };
  readonly summaries: ReadonlyMap<Motion, ActionSummary>;
}

function emptySummary({ name }: Motion): ActionSummary {
  const max_error = { position: 0, rotation: 0, scale: 0, vertex: 0 };
  return { name, matches: true, error: 0, worst_frame: 0, max_error, frames: [], errors: [] };
}

function addFrame(summary: ActionSummary, frame: number, errors: PoseErrors, tolerance: number): void {
  if (summary.frames.length === 0 || errors.worst > summary.error) {
    summary.error = errors.worst;
    summary.worst_frame = frame;
  }
  for (const part of ["position", "rotation", "scale", "vertex"] as const) {
    summary.max_error[part] = Math.max(summary.max_error[part], errors[part]);
  }
  summary.matches = summary.error <= tolerance;
  summary.frames.push(frame);
  summary.errors.push(Number(errors.worst.toPrecision(4)));
}

export function comparePoses(evaluator: Evaluator, request: PosesToCompare): ComparedPoses {
  const { references, tolerances, issues, roles, progress } = request;
  const { evaluate = (reference) => evaluateAsRounded(evaluator, reference) } = request;
  const comparison = new Comparison(evaluator, tolerances, issues, roles);
  const mismatch: ComparedPoses["mismatch"] = { references, moments: [], errors: [] };
  const summaries = new Map<Motion, ActionSummary>();
  for (let index = 0; index < references.length; index++) {
    progress?.("Comparing frames", index, references.length);
    const [reference, proven] =
      references instanceof BoundedReferences
        ? references.peekInDoubt(index, evaluate, evaluator)
        : [(references.peek?.(index) ?? references.at(index)) as Reference, undefined];
    if (proven === undefined) evaluate(reference);
    else comparison.compared.vertices += proven;
    const errors = comparison.add(reference);
    mismatch.moments.push(reference.moment);
    mismatch.errors.push(errors);
    const { motion, frame } = reference.moment;
    if (!motion) continue;
    const summary = summaries.get(motion) ?? emptySummary(motion);
    summaries.set(motion, summary);
    addFrame(summary, frame, errors, tolerances.tolerance);
  }
  return { compared: comparison.compared, max_error: comparison.maxError, mismatch, summaries };
}
