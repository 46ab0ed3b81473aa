// A report as a compiler would print it: verdict, worst place, cause, fix.
import type { Cause, Report } from "../../../schemas/report.js";
import type { Severity } from "../../core/issues/codes/entry.js";
import type { Issue } from "../../core/issues/issue-list.js";
import type { Refusal } from "../../core/issues/refusal.js";
import { counted, figure, quote } from "../../core/issues/wording.js";
import { toDegrees } from "../../core/math/numbers.js";
import { UsageError } from "./exit.js";
import { type Paint, paintFor, printable, printableLines } from "./terminal.js";

const COLOURS = { error: "red", warning: "yellow", info: "cyan" } as const satisfies Record<Severity, string>;

function issueText(issue: Issue, paint: Paint): string {
  const { severity, code, message, count, file, armature, line, pointer, allow } = issue;
  const others = count !== undefined && count > 1 ? paint("dim", ` (${count} in all)`) : "";
  const place = [file, armature && `armature ${quote(armature)}`, line && `line ${line}`, pointer]
    .filter(Boolean)
    .join(", ");
  const heading = `${paint(COLOURS[severity], `${severity} ${code}`)}: ${printable(message)}${others}`;
  const notes = [place && `at ${place}`, severity !== "error" && allow && `accepted by ${allow}`];
  return [heading, ...notes.flatMap((note) => (note ? paint("dim", printable(note)) : []))].join("\n  ");
}

export function issuesText(issues: readonly Issue[], stream?: NodeJS.WriteStream): string {
  return issues.map((issue) => issueText(issue, paintFor(stream))).join("\n");
}

/** The class is known by its name, since the bundled command line and the modules that it loads each have one. */
export const isRefusal = (error: unknown): error is Refusal => error instanceof Error && error.name === "Refusal";

/** What to tell the user about anything that was thrown. */
export function failureText(error: unknown, stream?: NodeJS.WriteStream): string {
  if (isRefusal(error)) return issuesText(error.issues, stream);
  if (error instanceof UsageError) return [`error: ${error.message}`, ...error.details].map(printable).join("\n  ");
  return printableLines(`rigproof failed, through a fault of its own:\n${(error as Error).stack}`);
}

function causePlace({ armature, action, frame, mesh, vertex, bone, error }: Cause): string {
  const named = Object.entries({ armature, action, frame, mesh, vertex, bone });
  const place = named.flatMap(([kind, name]) => (name === undefined ? [] : `${kind} ${quote(name)}`)).join(", ");
  return [error !== undefined && `off by ${figure(error)}`, place && `at ${place}`].filter(Boolean).join(" ");
}

function causeText(cause: Cause, paint: Paint): string {
  const { code, message, fix, residual } = cause;
  const place = causePlace(cause);
  return [
    `${paint("magenta", `cause ${code}`)}: ${printable(message)}`,
    ...(place ? [`  worst: ${printable(place)}`] : []),
    `  ${paint("green", "fix")}: ${printable(fix)}`,
    `  ${paint("dim", `left unexplained: ${figure(residual)}`)}`,
  ].join("\n");
}

function measuredText({ compared, max_error, tolerance }: Report): string[] {
  if (compared.poses === 0) return [];
  const counts = [
    compared.bones > 0 && counted(compared.bones, "bone"),
    compared.objects > 0 && counted(compared.objects, "object"),
    compared.vertices > 0 && counted(compared.vertices, "vertex", "vertices"),
  ];
  const errors = [
    compared.vertices > 0 && `vertex ${figure(max_error.vertex)}`,
    compared.bones + compared.objects > 0 &&
      `position ${figure(max_error.position)}, rotation ${figure(toDegrees(max_error.rotation))}°, scale ${figure(100 * max_error.scale)}%`,
  ];
  return [
    `  compared ${counts.filter(Boolean).join(", ") || "bounds"} in ${counted(compared.poses, "pose")}, to a tolerance of ${figure(tolerance)}`,
    `  largest error: ${errors.filter(Boolean).join(", ") || "none"}`,
  ];
}

function coverageText({ coverage }: Report): string[] {
  const shares = Object.entries(coverage ?? {})
    .filter(([, { total }]) => total > 0)
    .map(([kind, { compared, total }]) => `${kind.replace("_", " ")} ${compared} of ${total}`);
  return shares.length > 0 ? [`  coverage: ${shares.join(", ")}`] : [];
}

/** With one action, the lines above have said it all. */
function actionsText({ actions = [] }: Report): string[] {
  return (actions.length > 1 ? actions : []).map(({ name, clip, armature, matches, error, worst_frame }) => {
    const outcome = matches ? "matches" : `off by ${figure(error)} at frame ${worst_frame}`;
    const owner = armature === undefined ? "" : ` of ${quote(armature)}`;
    const played = clip === undefined || clip === name ? "" : `, as ${quote(clip)}`;
    return `  ${printable(quote(name) + owner + played)}: ${outcome}`;
  });
}

/** An error without a distance, such as a missing mesh, counts as the worst. */
export const worstErrorsFirst = ({ issues }: Report): Issue[] =>
  issues
    .filter((issue) => issue.severity === "error")
    .sort((a, b) => (b.error ?? Number.MAX_VALUE) - (a.error ?? Number.MAX_VALUE));

const MOST_ERRORS_BEFORE_CAUSES = 3;

export interface ReportView {
  /** The files that the report is about. */
  readonly subject: string;
  readonly report: Report;
  /** The operation's own account of what it did. */
  readonly lines?: readonly string[];
}

export const subjectOf = (sources: readonly string[], others: readonly string[]): string =>
  [sources, others].flatMap((paths) => paths.join(", ") || []).join(" against ");

export function reportText({ subject, report, lines = [] }: ReportView, stream?: NodeJS.WriteStream): string {
  const paint = paintFor(stream);
  const verdict = report.ok ? paint(["bold", "green"], "ok") : paint(["bold", "red"], "not ok");
  const worstFirst = worstErrorsFirst(report);
  const rest = [
    ...worstFirst.slice(MOST_ERRORS_BEFORE_CAUSES),
    ...report.issues.filter((issue) => issue.severity !== "error"),
  ];
  const sections = [
    [
      `${verdict}: ${printable(subject)}`,
      ...measuredText(report),
      ...coverageText(report),
      ...actionsText(report),
    ].join("\n"),
    lines.map(printable).join("\n"),
    issuesText(worstFirst.slice(0, MOST_ERRORS_BEFORE_CAUSES), stream),
    report.causes.map((cause) => causeText(cause, paint)).join("\n"),
    issuesText(rest, stream),
    report.truncated ? "Some issues were only counted." : "",
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
