// How bad a report is. The grade is a measurement, so it is taken before `allow` and `deny`.
import { GRADES, type Grade } from "../../core/issues/code-entry.js";
import type { Code } from "../../core/issues/codes.js";
import type { Issue } from "../../core/issues/issue-list.js";

/** The largest share of the rig's size that each grade covers. */
export const GRADE_LIMITS = { slight: 0.003, visible: 0.03 } as const;

/** Their distance, where they have one, does not say how much is gone. */
const PART_MISSING: readonly Code[] = ["MESH_MISSING", "VERTICES_MISSING", "BONE_MISSING", "SHAPE_KEY_MISSING"];
/** These have no distance, and yet the character is whole and in its place. */
const OF_APPEARANCE: readonly Code[] = ["NORMAL_MISMATCH", "FACES_REVERSED", "UNPAIRED_VERTICES", "UNPAIRED_CLIP"];

export const worstGrade = (grades: readonly Grade[]): Grade =>
  GRADES.findLast((grade) => grades.includes(grade)) ?? "exact";

/** The grade of a distance that is over the tolerance. */
export function gradeOfDistance(distance: number, size: number): Grade {
  if (distance <= GRADE_LIMITS.slight * size) return "slight";
  return distance <= GRADE_LIMITS.visible * size ? "visible" : "broken";
}

export function gradeOfError({ code, error, causes }: Issue, size: number): Grade {
  // Faces that an optimiser or an unapplied modifier accounts for are a change of shape, which has a distance.
  const isReshaped = code === "VERTICES_MISSING" && causes !== undefined;
  if (PART_MISSING.includes(code) && !isReshaped) return "broken";
  if (error !== undefined) return gradeOfDistance(error, size);
  return isReshaped || OF_APPEARANCE.includes(code) ? "visible" : "broken";
}

export function gradeOf(errors: readonly Issue[], vertexError: number, size: number): Grade {
  if (errors.length === 0) return "exact";
  return worstGrade([gradeOfDistance(vertexError, size), ...errors.map((issue) => gradeOfError(issue, size))]);
}
