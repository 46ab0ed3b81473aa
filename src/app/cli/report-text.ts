// A report for the terminal: how bad it is, then each mistake with its fix. `verbose` adds every finding.
import { basename, sep } from "node:path";
import type { Report } from "../../../schemas/report.js";
import type { Severity } from "../../core/issues/code-entry.js";
import type { Issue } from "../../core/issues/issue-list.js";
import { lengthText } from "../../core/issues/lengths.js";
import { isRefusal } from "../../core/issues/refusal.js";
import { counted, figure, quote, shellWord, shortList, titleOf } from "../../core/issues/wording.js";
import { toDegrees } from "../../core/math/numbers.js";
import { type DigestItem, digestOf, headline } from "../../verdict/verify/digest.js";
import { UsageError } from "./exit.js";
import { type Paint, paintFor, printable, printableLines } from "./terminal.js";

const COLOURS = { error: "red", warning: "yellow", info: "cyan" } as const satisfies Record<Severity, string>;

function issueText(issue: Issue, paint: Paint): string {
  const { severity, code, message, count, file, armature, line, pointer, allow, fix, causes } = issue;
  const others = count !== undefined && count > 1 ? paint("dim", ` (${count} in all)`) : "";
  const place = [file, armature && `armature ${quote(armature)}`, line && `line ${line}`, pointer]
    .filter(Boolean)
    .join(", ");
  const heading = `${paint(COLOURS[severity], `${severity} ${code}`)}: ${printable(message)}${others}`;
  const notes = [
    place && `at ${place}`,
    causes ? `caused by ${causes.join(", ")}` : fix && `fix: ${fix}`,
    allow && `${severity === "error" ? "to accept it:" : "accepted by"} ${allow}`,
  ];
  return [heading, ...notes.flatMap((note) => (note ? paint("dim", printable(note)) : []))].join("\n  ");
}

export function issuesText(issues: readonly Issue[], stream?: NodeJS.WriteStream): string {
  return issues.map((issue) => issueText(issue, paintFor(stream))).join("\n");
}

/** What to tell the user about anything that was thrown. */
export function failureText(error: unknown, stream?: NodeJS.WriteStream): string {
  // A worker thread has already put its error into words.
  if (typeof error === "string") return error;
  if (isRefusal(error)) return issuesText(error.issues, stream);
  if (error instanceof UsageError) return [`error: ${error.message}`, ...error.details].map(printable).join("\n  ");
  return printableLines(`rigproof failed, through a fault of its own:\n${(error as Error).stack}`);
}

/** A report knows its files by name. With their paths, the command in a fix can be run from where this one was. */
function withPaths(fix: string, { sources, exports }: ReportedFiles): string {
  const pathOf = (name: string): string | undefined =>
    [...sources, ...exports].find((path) => shellWord(basename(path)) === name)?.replaceAll(sep, "/");
  return fix.replace(/`rigproof [^`]*`/, (command) =>
    command.replace(/"[^"]*"|[^ `]+/g, (word) => shellWord(pathOf(word) ?? "", word)),
  );
}

function itemLines(
  { code, title, place, message, fix, accept }: DigestItem,
  subject: ReportedFiles,
  paint: Paint,
): string[] {
  const repeatsHeading = code === "ACTION_MISSING";
  return [
    `${paint("bold", title)}${place && `: ${printable(place)}`} ${paint("dim", `[${code}]`)}`,
    ...(repeatsHeading ? [] : [`  ${printable(message)}`]),
    `  ${paint("green", "Fix")}: ${printable(withPaths(fix, subject))}`,
    ...(accept ? [`  To accept it: --allow ${accept}`] : []),
  ];
}

function measuredText({ compared, max_error, tolerance, unit, grade, size, unexplained }: Report): string[] {
  if (compared.poses === 0) return [];
  const length = (distance: number): string => lengthText(distance, unit);
  const counts = [
    compared.bones > 0 && counted(compared.bones, "bone"),
    compared.objects > 0 && counted(compared.objects, "object"),
    compared.vertices > 0 && counted(compared.vertices, "vertex", "vertices"),
  ];
  const errors = [
    compared.vertices > 0 && `vertex ${length(max_error.vertex)}`,
    compared.bones + compared.objects > 0 &&
      `position ${length(max_error.position)}, rotation ${figure(toDegrees(max_error.rotation))}°, scale ${figure(100 * max_error.scale)}%`,
  ];
  return [
    `  compared ${counts.filter(Boolean).join(", ") || "bounds"} in ${counted(compared.poses, "pose")}, to a tolerance of ${length(tolerance)}`,
    `  largest error: ${errors.filter(Boolean).join(", ") || "none"}`,
    `  grade: ${grade}, for a size of ${length(size)}${unexplained > tolerance ? `; ${length(unexplained)} is unexplained` : ""}`,
  ];
}

function coverageText({ coverage }: Report): string[] {
  const shares = Object.entries(coverage ?? {})
    .filter(([, { total }]) => total > 0)
    .map(([kind, { compared, total }]) => `${kind.replace("_", " ")} ${compared} of ${total}`);
  return shares.length > 0 ? [`  coverage: ${shares.join(", ")}`] : [];
}

function actionsText({ actions = [], tolerance, unit }: Report): string[] {
  return actions.map(({ name, clip, armature, matches, error, max_error, worst_frame }) => {
    const off =
      max_error.vertex > tolerance
        ? `off by ${lengthText(max_error.vertex, unit)}`
        : `a bone is off by ${lengthText(error, unit)}`;
    const owner = armature === undefined ? "" : ` of ${quote(armature)}`;
    const played = clip === undefined || clip === name ? "" : `, as ${quote(clip)}`;
    return `  ${printable(quote(name) + owner + played)}: ${matches ? "matches" : `${off} at frame ${worst_frame}`}`;
  });
}

/** The files that a report is about. */
export interface ReportedFiles {
  readonly sources: readonly string[];
  readonly exports: readonly string[];
  /** What the reader must know of the verdict, such as that no export was judged. */
  readonly note?: string;
}

export interface ReportView extends ReportedFiles {
  readonly report: Report;
  /** The operation's own account of what it did. */
  readonly lines?: readonly string[];
  readonly verbose?: boolean;
}

export const subjectOf = (sources: readonly string[], others: readonly string[]): string =>
  [sources, others].flatMap((paths) => paths.join(", ") || []).join(" against ");

function verdictLine({ sources, exports, note, report }: ReportView, paint: Paint): string {
  const verdict = report.ok ? paint(["bold", "green"], "ok") : paint(["bold", "red"], "not ok");
  const [model, ...others] = exports;
  const source = sources.join(", ");
  const exported = others.length > 0 ? `${model} with ${counted(others.length, "more file")}` : model;
  const subject = exported === undefined ? source : headline(report, source, exported);
  return `${verdict}: ${printable(note ? `${subject} (${note})` : subject)}`;
}

/** One line for each kind of warning. A report that fails has more urgent things to say, and only names them. */
function warningLines({ ok, issues }: Report, paint: Paint): string[] {
  const warnings = issues.filter(({ severity, allow }) => severity === "warning" && allow === undefined);
  const kinds = [...new Set(warnings.map(({ code }) => code))];
  if (!ok) return kinds.length > 0 ? [`${paint("yellow", "Warnings")}: ${kinds.map(titleOf).join(", ")}.`] : [];
  return kinds.map((kind) => {
    const [first, ...others] = warnings.filter(({ code }) => code === kind);
    const more = others.length > 0 ? ` (and ${others.length} more)` : "";
    return `${paint("yellow", "Warning")}: ${printable(first.message)}${more} ${paint("dim", `[${kind}]`)}`;
  });
}

/** With these, the text of an ordinary failure fits in 25 lines. */
const MOST_ITEMS = 4;

export function reportText(view: ReportView, stream?: NodeJS.WriteStream): string {
  const { report, lines = [], verbose } = view;
  const paint = paintFor(stream);
  const digest = digestOf(report);
  const failing = digest.filter(({ isAccepted }) => !isAccepted);
  const shown = verbose ? failing : failing.slice(0, MOST_ITEMS);
  const brief = (label: string, items: readonly DigestItem[]): string[] => {
    const titles = items.map(({ title, error }) => (error ? `${title} (${lengthText(error, report.unit)})` : title));
    return items.length > 0 ? [`${label}: ${shortList([...new Set(titles)], 8)}.`] : [];
  };
  const measured = verbose ? [...measuredText(report), ...coverageText(report), ...actionsText(report)] : [];
  const notes = [
    ...brief("Also wrong", failing.slice(shown.length)),
    ...brief("Accepted", digest.slice(failing.length)),
    ...warningLines(report, paint),
    ...(report.ok ? [] : [paint("dim", "--verbose lists every finding, and how to accept it.")]),
  ];
  const sections = [
    [verdictLine(view, paint), ...(verbose || !report.ok ? measured : measuredText(report).slice(0, 1))],
    lines.map(printable),
    ...shown.map((item) => itemLines(item, view, paint)),
    verbose ? report.issues.map((issue) => issueText(issue, paint)) : notes,
    verbose && report.truncated ? ["Some issues were only counted."] : [],
  ];
  return `${sections.flatMap((section) => section.join("\n") || []).join("\n\n")}\n`;
}
