// The one figure for how far a vertex is from what Blender shows, whatever the reason.
import type { ActionSummary, Report } from "../../../../schemas/report.js";
import type { Code } from "../../../core/issues/codes.js";
import { findingsOf, type Issue } from "../../../core/issues/issue-list.js";

/** A distance that the comparison of skinned vertices does not see. Without an action, it holds on every frame. */
export interface ShownError {
  readonly error?: number;
  readonly action?: string;
  readonly frame?: number;
}

/** Errors of a mesh's shape, which show in every action. */
const OF_SHAPE: readonly Code[] = ["MODIFIER_MISMATCH", "VERTICES_MISSING", "UNPAIRED_VERTICES"];
/** Errors at times, or at values of a shape key, that the compared frames do not have. */
const BESIDE_FRAMES: readonly Code[] = ["CLIP_SHORTER", "CLIP_LONGER", "BETWEEN_FRAMES", "SHAPE_KEY_MISMATCH"];

function raised(summary: ActionSummary, shown: readonly ShownError[], tolerance: number): ActionSummary {
  const result = { ...summary, max_error: { ...summary.max_error }, errors: [...summary.errors] };
  for (const { error = 0, action, frame = result.worst_frame } of shown) {
    if (error > result.error) Object.assign(result, { error, worst_frame: frame, matches: error <= tolerance });
    result.max_error.vertex = Math.max(result.max_error.vertex, error);
    const indices = action === undefined ? summary.frames.keys() : [summary.frames.indexOf(frame)];
    for (const at of indices) if (error > result.errors[at]) result.errors[at] = Number(error.toPrecision(4));
  }
  return result;
}

/** `ofFinalPoses` has the distances from the vertices that Blender recorded after all modifiers. */
export function withShownErrors(
  { max_error, actions }: { max_error: Report["max_error"]; actions: readonly ActionSummary[] },
  issues: readonly Issue[],
  ofFinalPoses: readonly ShownError[],
  tolerance: number,
): Pick<Report, "max_error" | "actions"> {
  const found = (codes: readonly Code[]): Issue[] =>
    issues
      .filter(({ code, severity }) => severity === "error" && codes.includes(code))
      .flatMap((each) => findingsOf(each).map(({ issue }) => issue));
  const everywhere = found(OF_SHAPE).filter(({ action }) => action === undefined);
  const placed = [...ofFinalPoses, ...found(BESIDE_FRAMES)];
  const vertex = [...everywhere, ...placed].reduce((most, { error = 0 }) => Math.max(most, error), max_error.vertex);
  const summaries = actions.map((summary) =>
    raised(summary, [...everywhere, ...placed.filter(({ action }) => action === summary.name)], tolerance),
  );
  return { max_error: { ...max_error, vertex }, ...(summaries.length > 0 && { actions: summaries }) };
}
