// From findings and the options `allow` and `deny` to a report.
import type { ReportOptions } from "../../../schemas/options.js";
import type { Cause, Report } from "../../../schemas/report.js";
import { type AllowEntry, entryText } from "../../core/issues/allow-entry.js";
import { CODES } from "../../core/issues/codes.js";
import type { Explain } from "../../core/issues/explanation.js";
import { type Finding, findingsOf, type Issue, merged, withoutFindings } from "../../core/issues/issue-list.js";
import { AllowList, type Ruling, widestOfEach } from "./allow.js";

export interface Findings extends Partial<Omit<Report, "ok" | "issues" | "causes">> {
  readonly issues: readonly Issue[];
  readonly causes?: readonly Cause[];
  /** Without it, no cause accepts a mismatch. */
  readonly explain?: Explain;
}

type RuledFinding = Finding & Ruling;

const MOST_ENTRIES_IN_MESSAGE = 3;

const isError = ({ severity }: Issue): boolean => severity === "error";
const listOf = (entries: readonly AllowEntry[]): string => entries.map(entryText).join(",");

/** A code that is usually a warning is an info only where it is harmless, and then it stays one. */
const isDenied = ({ code, severity }: Issue, deny: readonly string[]): boolean =>
  deny.includes(code) && (severity !== "info" || CODES[code].severity === "info");

/** The issue that stands for only some of its findings. */
function narrowedTo(part: readonly Finding[], whole: Issue): Issue {
  const { code, file, armature } = whole;
  // Only the whole issue's pointer was put in the user's own spelling.
  const { pointer: _, ...worst } = part.map(({ issue }) => issue).reduce(merged);
  const issue: Issue = { ...(file && { file }), ...(armature && { armature }), ...worst, code };
  if (!issue.bones) return issue;
  const names = new Set(part.flatMap((finding) => finding.names));
  const bones = issue.bones.filter((bone) => names.has(bone));
  return { ...issue, bones, bone: issue.bone && bones[0] };
}

function adviceOf(entries: readonly AllowEntry[]): string {
  const shown = JSON.stringify(listOf(entries.slice(0, MOST_ENTRIES_IN_MESSAGE)));
  const more = entries.length - MOST_ENTRIES_IN_MESSAGE;
  return ` To accept it, allow ${shown}${more > 0 ? ` and the ${more} more in this issue's \`allow\`` : ""}.`;
}

/** An error for the findings that are not accepted, and a warning for those that are. */
function splitByRuling(whole: Issue, findings: readonly RuledFinding[]): Issue[] {
  return [false, true].flatMap((isAccepted): Issue[] => {
    const part = findings.filter((finding) => finding.isAccepted === isAccepted);
    if (part.length === 0) return [];
    const issue = part.length === findings.length ? withoutFindings(whole) : narrowedTo(part, whole);
    const entries = widestOfEach(part.flatMap((finding) => finding.entries));
    const message = isAccepted ? issue.message : issue.message + adviceOf(entries);
    return [{ ...issue, severity: isAccepted ? "warning" : "error", message, allow: listOf(entries) }];
  });
}

/** A cause has the entries that it still needs, or else those that accepted it. */
function withEntries(cause: Cause, findings: readonly RuledFinding[]): Cause {
  const entriesOf = (isAccepted: boolean): AllowEntry[] =>
    findings
      .filter((finding) => finding.isAccepted === isAccepted)
      .flatMap(({ entries }) => entries.filter(({ code }) => code === cause.code));
  const entries = [false, true].map(entriesOf).find(({ length }) => length > 0);
  return entries ? { ...cause, allow: listOf(widestOfEach(entries)) } : cause;
}

/**
 * What the findings leave out is zero or empty. The report's issues no longer know the findings that they stand for,
 * so they must not be passed through here again.
 */
export function reportOf(
  { issues: found, causes = [], explain, ...measured }: Findings,
  { allow, deny = [] }: Pick<ReportOptions, "allow" | "deny"> = {},
): Report {
  const allowList = new AllowList(allow);
  const ruled = found.map((issue): RuledFinding[] => {
    const isRefusal = CODES[issue.code].status !== undefined;
    if (isRefusal || !(isError(issue) || isDenied(issue, deny))) return [];
    return findingsOf(issue).map((finding) => ({ ...finding, ...allowList.rule(issue.code, finding, explain) }));
  });
  const issues = found.flatMap((issue, index) =>
    ruled[index].length > 0 ? splitByRuling(issue, ruled[index]) : withoutFindings(issue),
  );
  return {
    ok: !issues.some(isError),
    tolerance: 0,
    compared: { poses: 0, bones: 0, objects: 0, vertices: 0 },
    max_error: { position: 0, rotation: 0, scale: 0, vertex: 0 },
    issues: [...issues.filter(isError), ...issues.filter((issue) => !isError(issue))],
    causes: causes.map((cause) => withEntries(cause, ruled.flat())),
    truncated: false,
    ...measured,
  };
}
