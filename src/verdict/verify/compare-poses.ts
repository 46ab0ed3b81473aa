// Compares a rig with every reference, and sums up each action.

import type { ActionSummary, Report } from "../../../schemas/report.js";
import type { Moment, Motion } from "../../core/model/motion.js";
import type { Progress } from "../../core/model/progress.js";
import type { Reference, References } from "../../core/model/reference.js";
import { type Comparison, noErrors, type PoseErrors, raiseErrors } from "../../runtime/compare/comparison.js";

interface ComparedPoses extends Pick<Report, "compared" | "max_error"> {
  readonly mismatch: { references: References; moments: Moment[]; errors: PoseErrors[] };
  readonly summaries: ReadonlyMap<Motion, ActionSummary>;
}

function emptySummary({ name }: Motion, worst_frame: number): ActionSummary {
  return { name, matches: true, error: 0, worst_frame, max_error: noErrors(), frames: [], errors: [] };
}

/** `poseAt` brings the comparison's evaluator to one of the references, and gives what is to be compared of it. */
export function comparePoses(
  comparison: Comparison,
  references: References,
  poseAt: (index: number) => Reference,
  progress?: Progress,
): ComparedPoses {
  const mismatch: ComparedPoses["mismatch"] = { references, moments: [], errors: [] };
  const summaries = new Map<Motion, ActionSummary>();
  for (let index = 0; index < references.length; index++) {
    progress?.("Comparing frames", index, references.length);
    const reference = poseAt(index);
    const errors = comparison.add(reference);
    mismatch.moments.push(reference.moment);
    mismatch.errors.push(errors);
    const { motion, frame } = reference.moment;
    if (!motion) continue;
    const summary = summaries.get(motion) ?? emptySummary(motion, frame);
    summaries.set(motion, summary);
    if (errors.worst > summary.error) [summary.error, summary.worst_frame] = [errors.worst, frame];
    raiseErrors(summary.max_error, errors);
    summary.matches = summary.error <= comparison.tolerances.tolerance;
    summary.frames.push(frame);
    summary.errors.push(Number(errors.worst.toPrecision(4)));
  }
  return { compared: comparison.compared, max_error: comparison.maxError, mismatch, summaries };
}
