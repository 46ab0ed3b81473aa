// From findings and the options `allow` and `deny` to a report.
import type { ReportOptions } from "../../../schemas/options.js";
import type { Cause, Report } from "../../../schemas/report.js";
import { type AllowEntry, entryText } from "../../core/issues/allow-entry.js";
import { CODES } from "../../core/issues/codes.js";
import type { Explain } from "../../core/issues/explanation.js";
import { fixOfCode } from "../../core/issues/fixes.js";
import { type Finding, findingsOf, type Issue, merged, withoutFindings } from "../../core/issues/issue-list.js";
import { type Dimensions, METRE } from "../../core/issues/lengths.js";
import { maxOf } from "../../core/math/lists.js";
import { AllowList, MISMATCHES, type Ruling, widestOfEach } from "./allow.js";
import { gradeOf } from "./grade.js";

export interface Findings extends Partial<Omit<Report, "ok" | "grade" | "size" | "unit" | "issues" | "causes">> {
  readonly issues: readonly Issue[];
  /** Left out only where no rig could be read. */
  readonly dimensions?: Dimensions;
  readonly causes?: readonly Cause[];
  /** Without it, no cause accepts a mismatch. */
  readonly explain?: Explain;
}

type RuledFinding = Finding & Ruling;

export const isError = ({ severity }: Issue): boolean => severity === "error";
export const errorsFirst = (issues: readonly Issue[]): Issue[] =>
  issues.toSorted((a, b) => Number(isError(b)) - Number(isError(a)));
const listOf = (entries: readonly AllowEntry[]): string => entries.map(entryText).join(",");

/** A code that is usually a warning is an info only where it is harmless, and then it stays one. */
const isDenied = ({ code, severity }: Issue, deny: readonly string[]): boolean =>
  deny.includes(code) && (severity !== "info" || CODES[code].severity === "info");

/** The issue that stands for only some of its findings. */
function narrowedTo(part: readonly Finding[], whole: Issue): Issue {
  const { code, file, armature, fix, causes } = whole;
  // Only the whole issue's pointer was put in the user's own spelling.
  const { pointer: _, ...worst } = part.map(({ issue }) => issue).reduce(merged);
  const shared = { ...(file && { file }), ...(armature && { armature }), fix, ...(causes && { causes }) };
  const issue: Issue = { ...shared, ...worst, code };
  if (!issue.bones) return issue;
  const names = new Set(part.flatMap((finding) => finding.names));
  const bones = issue.bones.filter((bone) => names.has(bone));
  return { ...issue, bones, bone: issue.bone && bones[0] };
}

/** An error for the findings that are not accepted, and a warning for those that are. */
function splitByRuling(whole: Issue, findings: readonly RuledFinding[]): Issue[] {
  return [false, true].flatMap((isAccepted): Issue[] => {
    const part = findings.filter((finding) => finding.isAccepted === isAccepted);
    if (part.length === 0) return [];
    const issue = part.length === findings.length ? withoutFindings(whole) : narrowedTo(part, whole);
    const entries = widestOfEach(part.flatMap((finding) => finding.entries));
    return [{ ...issue, severity: isAccepted ? "warning" : "error", allow: listOf(entries) }];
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

/** The issue with the causes that explain every one of its findings, and with a fix. */
function withCausesAndFix(issue: Issue, { causes = [], explain }: Findings): Issue {
  const explanations = findingsOf(issue).map((finding) => explain?.(finding.issue).at(0) ?? []);
  const isExplained = explanations.every(({ length }) => length > 0);
  const codes = isExplained ? [...new Set(explanations.flat().map(({ code }) => code))] : [];
  const fix = causes.find(({ code }) => codes.includes(code))?.fix ?? issue.fix ?? fixOfCode(issue.code);
  return { ...issue, fix, ...(codes.length > 0 && { causes: codes }) };
}

/** What is left of the mismatches, where the diagnosis does not say. */
function leftOver(errors: readonly Issue[], [best]: readonly Cause[]): number {
  const mismatches = errors.filter(({ code }) => MISMATCHES.includes(code));
  return best?.residual ?? maxOf(mismatches, ({ error = 0 }) => error);
}

/**
 * What the findings leave out is zero or empty. The report's issues no longer know the findings that they stand for,
 * so they must not be passed through here again.
 */
export function reportOf(findings: Findings, { allow, deny = [] }: Pick<ReportOptions, "allow" | "deny"> = {}): Report {
  const { issues: given, causes = [], explain, dimensions = { size: 0, unit: METRE }, ...measured } = findings;
  const counts = (issue: Issue): boolean =>
    CODES[issue.code].status === undefined && (isError(issue) || isDenied(issue, deny));
  const found = given.map((issue) => (isError(issue) || counts(issue) ? withCausesAndFix(issue, findings) : issue));
  const allowList = new AllowList(allow, dimensions, found.filter(counts));
  const ruled = found.map((issue): RuledFinding[] =>
    (counts(issue) ? findingsOf(issue) : []).map((each) => ({ ...each, ...allowList.rule(issue.code, each, explain) })),
  );
  const issues = found.flatMap((issue, index) =>
    ruled[index].length > 0 ? splitByRuling(issue, ruled[index]) : withoutFindings(issue),
  );
  const { size, unit } = dimensions;
  return {
    ok: !issues.some(isError),
    grade: gradeOf(found.filter(isError), measured.max_error?.vertex ?? 0, size),
    size,
    unit,
    tolerance: 0,
    compared: { poses: 0, bones: 0, objects: 0, vertices: 0 },
    max_error: { position: 0, rotation: 0, scale: 0, vertex: 0 },
    unexplained: leftOver(found.filter(isError), causes),
    issues: errorsFirst(issues),
    causes: causes.map((cause) => withEntries(cause, ruled.flat())),
    truncated: false,
    ...measured,
  };
}
