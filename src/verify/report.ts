import type { Cause, Report } from "../../schemas/report.js";
import type { Issue } from "../issues/issue-list.js";

export interface Findings extends Partial<Omit<Report, "ok" | "issues" | "causes">> {
  readonly issues: readonly Issue[];
  readonly causes?: readonly Cause[];
}

/** What the findings leave out is zero or empty. */
export function reportOf({ issues, causes = [], ...measured }: Findings): Report {
  return {
    ok: !issues.some((issue) => issue.severity === "error"),
    tolerance: 0,
    compared: { poses: 0, bones: 0, objects: 0, vertices: 0 },
    max_error: { position: 0, rotation: 0, scale: 0, vertex: 0 },
    issues: [...issues],
    causes: [...causes],
    truncated: false,
    ...measured,
  };
}
