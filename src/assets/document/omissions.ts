import type { RigDocument } from "../../../schemas/document.js";
import type { IssueList } from "../../core/issues/issue-list.js";

const LONGEST_REASON = 1000;

/** Reports what the extractor could not carry. An export cannot be judged without it, so there it is an error. */
export function reportOmissions(
  { omissions = [] }: RigDocument,
  issues: IssueList,
  { hasExport }: { hasExport: boolean },
): void {
  for (const [index, { kind, name, reason }] of omissions.entries()) {
    const details = { pointer: `/omissions/${index}`, object: name };
    const message = reason.slice(0, LONGEST_REASON);
    if (kind === "PYTHON_DRIVER") {
      issues.add("DRIVER_NOT_RUN", `${message} If you trust the file, read it with --trust-scripts.`, details);
    } else if (kind === "NEWER_FILE") issues.add("BLENDER_TOO_OLD", message, details);
    else issues.add("NOT_EXTRACTED", message, hasExport ? details : { ...details, severity: "warning" });
  }
}
