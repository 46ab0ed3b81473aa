export const SEVERITIES = ["error", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** How far an export is from its source, from best to worst. */
export const GRADES = ["exact", "slight", "visible", "broken"] as const;
export type Grade = (typeof GRADES)[number];

export interface CodeEntry {
  /** The usual severity. The summary says when it differs. */
  severity: Severity;
  /** The HTTP status, for a code that refuses a request. */
  status?: number;
  summary: string;
}

export const refusal = (status: number, summary: string): CodeEntry => ({ severity: "error", status, summary });
export const error = (summary: string): CodeEntry => ({ severity: "error", summary });
export const warning = (summary: string): CodeEntry => ({ severity: "warning", summary });
export const info = (summary: string): CodeEntry => ({ severity: "info", summary });
