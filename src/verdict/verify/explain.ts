import type { Issue } from "../../core/issues/issue-list.js";
import { type Diagnosis, type DiagnosisRequest, diagnose } from "../diagnose/diagnose.js";
import { AllowList, MISMATCHES } from "./allow.js";

/** Looks for causes only if a mismatch is an error that `allow` does not accept by its own code. */
export function explainMismatches(
  found: readonly Issue[],
  allow: readonly string[] | undefined,
  request: Omit<DiagnosisRequest, "allowed">,
): Diagnosis {
  const allowList = new AllowList(allow);
  const errors = found.filter(({ severity }) => severity === "error");
  if (!allowList.needsCauses(errors)) return { causes: [], explain: () => [] };
  const { causes, explain } = diagnose({ ...request, allowed: allowList.codes });
  return { causes, explain: (issue) => (MISMATCHES.includes(issue.code) ? explain(issue) : []) };
}
