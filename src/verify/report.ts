import type { Cause, Report } from "../../schemas/report.js";
import type { Issue } from "../issues/issue-list.js";

interface Findings extends Partial<Omit<Report, "ok" | "issues" | "causes">> {
  readonly issues: readonly Issue[];
  readonly causes?: readonly Cause[];
  /** Errors with these codes become warnings. */
  readonly allow?: readonly string[];
}

const isError = ({ severity }: Issue): boolean => severity === "error";

/** What the findings leave out is zero or empty. */
export function reportOf({ issues: found, causes = [], allow = [], ...measured }: Findings): Report {
  const issues = found.map(
    (issue): Issue => (isError(issue) && allow.includes(issue.code) ? { ...issue, severity: "warning" } : issue),
  );
  return {
    ok: !issues.some(isError),
    tolerance: 0,
    compared: { poses: 0, bones: 0, objects: 0, vertices: 0 },
    max_error: { position: 0, rotation: 0, scale: 0, vertex: 0 },
    issues: [...issues.filter(isError), ...issues.filter((issue) => !isError(issue))],
    causes: [...causes],
    truncated: false,
    ...measured,
  };
}
