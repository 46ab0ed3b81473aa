import type { ReportOptions } from "../../../schemas/options.js";
import type { Problem, Report } from "../../../schemas/report.js";
import { Refusal } from "../../core/issues/refusal.js";

const STATUS_PHRASES: Record<number, string> = {
  400: "Bad Request",
  401: "Unauthorized",
  404: "Not Found",
  405: "Method Not Allowed",
  406: "Not Acceptable",
  408: "Request Timeout",
  413: "Content Too Large",
  415: "Unsupported Media Type",
  422: "Unprocessable Content",
  431: "Request Header Fields Too Large",
  500: "Internal Server Error",
  503: "Service Unavailable",
};

/** What `strict` throws for a report that is not ok. */
export class FailedReport extends Refusal {
  constructor(readonly report: Report) {
    super(report.issues, 422);
  }
}

export function enforceStrict(report: Report, { strict }: Pick<ReportOptions, "strict">): void {
  if (strict && !report.ok) throw new FailedReport(report);
}

/** The RFC 9457 form of a refusal. */
export function problemOf(refusal: Refusal): Problem {
  const { status, message, issues } = refusal;
  const report = refusal instanceof FailedReport ? refusal.report : {};
  return {
    type: "about:blank",
    title: STATUS_PHRASES[status],
    status,
    detail: message,
    ...report,
    issues: [...issues],
  };
}
