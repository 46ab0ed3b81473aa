// What a project's summary says, as JSON and JUnit XML for programs, and in any `Markup` for people.

import { PROJECT_FILE } from "../../../../schemas/project.js";
import type { Report } from "../../../../schemas/report.js";
import { splitEntries } from "../../../core/issues/allow-entry.js";
import { GRADES } from "../../../core/issues/code-entry.js";
import { errorText } from "../../../core/issues/lengths.js";
import { counted, shortList } from "../../../core/issues/wording.js";
import { groupBy } from "../../../core/math/lists.js";
import { type DigestItem, digestOf } from "../../../verdict/verify/digest.js";
import { failedSuite, junitXml, reportSuite, skippedSuite } from "../junit.js";
import { reportText, subjectOf } from "../report-text.js";
import { printable, printableLines } from "../terminal.js";
import type { Checked } from "./check-asset.js";
import { type Assets, NO_EXPORT } from "./find-assets.js";

export interface Summary extends Assets {
  readonly results: readonly Checked[];
  /** Whether the folder has a rigproof.json. */
  readonly isSetUp: boolean;
}

/** One asset in the table. */
interface Row {
  readonly result: Checked;
  readonly outcome: "failed" | "allowed" | "passed";
  /** Under `HEADINGS`. */
  readonly cells: readonly string[];
  /** What fails, worst first. */
  readonly mistakes: readonly Mistake[];
}

type Mistake = Pick<DigestItem, "code" | "title" | "place" | "message" | "fix">;

/** How one form of the summary writes its parts. `name` and `prose` take plain text, and the others take theirs. */
export interface Markup {
  name(text: string, page?: string): string;
  prose(text: string): string;
  list(items: readonly string[]): string;
  fix(text: string): string;
  section(heading: string, blocks: readonly string[], code?: string): string;
  table(rows: readonly Pick<Row, "outcome" | "cells">[]): string;
  /** Whether long lists are cut short, since a project may have thousands of props without a source. */
  readonly isBrief?: boolean;
}

const MOST_NOTES = 20;
export const HEADINGS = ["Verdict", "Source", "Export", "Off by", "Why"];

export const isOk = ({ results, faults }: Summary): boolean =>
  faults.length === 0 && results.every(({ report }) => report?.ok);

const nameOf = ({ asset }: Checked): string => subjectOf([asset.source], asset.exports);

export function detailText(result: Checked, verbose?: boolean, stream?: NodeJS.WriteStream): string {
  const { asset, models = [], report, error } = result;
  if (!report) return `not ok: ${printable(nameOf(result))}\n${printableLines(error)}\n`;
  return reportText({ sources: [asset.source], exports: [...asset.exports, ...models], report, verbose }, stream);
}

function rowOf(result: Checked): Row {
  const { asset, report, error } = result;
  const [first = "", ...more] = [...asset.exports, ...asset.missing];
  const files = [asset.source, more.length > 0 ? `${first} and ${more.length} more` : first];
  if (!report) {
    const isMissing = first === "" || asset.missing.length > 0;
    const [, code = "", message] = /^(?:error ?(\w+)?: )?(.*)$/s.exec(error.replace(/\s*\n\s*/g, " ")) ?? [];
    const mistake = { code, title: isMissing ? "Export missing" : "Unreadable", place: "", message, fix: "" };
    const cells = [isMissing ? "missing" : "unreadable", ...files, "", message.split(/(?<=\.) /)[0]];
    return { result, outcome: "failed", cells: cells.map(printable), mistakes: [mistake] };
  }
  const digest = digestOf(report);
  const mistakes = digest.filter(({ isAccepted }) => !isAccepted);
  const isAllowed = report.ok && report.issues.some(({ allow }) => allow !== undefined);
  const outcome = isAllowed ? "allowed" : report.ok ? "passed" : "failed";
  // The grade covers accepted losses too, and a new failure is only as bad as what is new.
  const grade = mistakes[0]?.grade ?? report.grade;
  const verdict = { passed: "ok", allowed: "ok, by allowance", failed: `not ok, ${grade}` }[outcome];
  const distance = report.max_error.vertex > report.tolerance ? errorText(report.max_error.vertex, report) : "";
  const titles = [...new Set((isAllowed ? digest : mistakes).map(({ title }) => title))];
  return { result, outcome, cells: [verdict, ...files, distance, shortList(titles, 2)].map(printable), mistakes };
}

/** Failures first, worst first: by grade, and then by the error's share of the asset's size. */
export function rowsOf({ results }: Summary): Row[] {
  const rank = ({ outcome, result: { report }, cells }: Row): number[] => [
    ["passed", "allowed", "failed"].indexOf(outcome),
    report ? GRADES.findIndex((grade) => cells[0].endsWith(grade)) : GRADES.length,
    report && outcome !== "passed" ? report.max_error.vertex / report.size : 0,
  ];
  const order = (a: number[], b: number[]): number => b.map((value, at) => value - a[at]).find(Boolean) ?? 0;
  return results.map(rowOf).sort((a, b) => order(rank(a), rank(b)));
}

/** A command in a fix names one asset's files. In a project, `build` does the same for each export that is named. */
const adviceOf = ({ fix }: Mistake, { result }: Row): string =>
  result.asset.declared ? fix.replace(/`rigproof export [^`]*`/, "`rigproof build`") : fix;

/** A section for each cause, in which the assets that share a fix stand together. */
function causeSections(rows: readonly Row[], markup: Markup): string[] {
  const all = rows.flatMap((row) => row.mistakes.map((mistake) => ({ ...mistake, row, fix: adviceOf(mistake, row) })));
  return [...groupBy(all, ({ title }) => title)].map(([title, alike]) => {
    const sets = groupBy(alike, ({ fix }) => fix.replace(/`rigproof (\w+) [^`]*`/g, "$1"));
    const blocks = [...sets.values()].flatMap((set) => {
      const items = set.map(({ row: { cells, result }, place, message }) => {
        const text = place && alike.length > 1 ? place : [place, message].filter(Boolean).join(". ");
        return `${markup.name(cells[2] || cells[1], result.page)}: ${markup.prose(printable(text))}`;
      });
      return [markup.list(items), ...(set[0].fix ? [markup.fix(markup.prose(printable(set[0].fix)))] : [])];
    });
    const heading = `${title}: ${counted(new Set(alike.map(({ row }) => row)).size, "asset")}`;
    return markup.section(heading, blocks, alike.every(({ code }) => code === alike[0].code) ? alike[0].code : "");
  });
}

export function headline(summary: Summary): string {
  const rows = rowsOf(summary);
  const count = (outcome: Row["outcome"]): number => rows.filter((row) => row.outcome === outcome).length;
  const assets = counted(rows.length, "asset");
  const parts = [
    count("failed") > 0 ? `${count("failed")} of ${assets} failed` : `${assets} passed`,
    count("allowed") > 0 && `${count("allowed")} ${count("failed") > 0 ? "passed " : ""}only by allowance`,
    summary.faults.length > 0 && `the project has ${counted(summary.faults.length, "mistake")}`,
    summary.skipped.length > 0 && `${counted(summary.skipped.length, "file")} not checked`,
  ];
  return `${isOk(summary) ? "ok" : "not ok"}: ${parts.filter(Boolean).join("; ")}`;
}

/** An entry of `allow` is known to be idle only if every asset that it applies to was checked in this run, and passed. */
function unneededEntries({ rules, sources, results }: Summary): { key?: string; entry: string }[] {
  const reports = new Map(results.map(({ asset, report }) => [asset, report]));
  const assets = sources.flatMap((source) => source.assets);
  return rules.flatMap((rule) => {
    const concerned = assets.filter((asset) => asset.rules.includes(rule)).map((asset) => reports.get(asset));
    if (!concerned.every((report): report is Report => report?.ok === true)) return [];
    const findings = concerned.flatMap(({ issues, causes }) => [...issues, ...causes]);
    const used = new Set(findings.flatMap(({ allow = "" }) => splitEntries(allow)));
    return (rule.options?.allow ?? []).filter((entry) => !used.has(entry)).map((entry) => ({ key: rule.key, entry }));
  });
}

/** The lists that follow the table, each with its heading. */
function notesOf(summary: Summary): [string, readonly string[]][] {
  const { results, skipped, faults, isSetUp } = summary;
  const entryText = (entry: string, key?: string): string => `${JSON.stringify(entry)} for ${key ?? "all assets"}`;
  return [
    ...Array.from(
      groupBy(skipped, ({ reason }) => reason),
      ([reason, files]): [string, string[]] => [`Not checked, since ${reason}:`, files.map(({ path }) => path)],
    ),
    [
      `Added to ${PROJECT_FILE}:`,
      results.flatMap(({ asset, accepted = [] }) => accepted.map((entry) => entryText(entry, asset.key))),
    ],
    [`No longer needed in ${PROJECT_FILE}:`, unneededEntries(summary).map(({ entry, key }) => entryText(entry, key))],
    ["Not accepted:", results.flatMap(({ asset, notAccepted }) => (notAccepted ? `${asset.key}: ${notAccepted}` : []))],
    [
      `There is no ${PROJECT_FILE}, so files were paired by name. To pair them by content, run:`,
      isSetUp ? [] : ["rigproof init"],
    ],
    ["Mistakes in the project:", faults],
  ];
}

/** All but the headline: the causes, the table and the notes. */
export function sectionsOf(summary: Summary, markup: Markup): string[] {
  const rows = rowsOf(summary);
  const table = rows.map(({ outcome, result, cells: [verdict, source, files, ...rest] }) => ({
    outcome,
    cells: [verdict, markup.name(source), markup.name(files, result.page), ...rest.map(markup.prose)],
  }));
  const notes = notesOf(summary).flatMap(([heading, items]) => {
    const more = markup.isBrief ? items.length - MOST_NOTES : 0;
    const shown = more > 0 ? [...items.slice(0, MOST_NOTES), `and ${more} more, which --json lists`] : items;
    return shown.length
      ? markup.section(heading, [markup.list(shown.map((each) => markup.name(printable(each))))])
      : [];
  });
  return [...causeSections(rows, markup), markup.table(table), ...notes];
}

export function summaryJson(summary: Summary): string {
  const { results, skipped, faults } = summary;
  const unneeded = unneededEntries(summary);
  const assets = results.map(({ asset, models, report, error, accepted, notAccepted }) => ({
    source: asset.source,
    exports: asset.exports,
    ...(asset.missing.length > 0 && { missing: asset.missing }),
    ...(models?.length && { models }),
    ...(report ?? { ok: false, error }),
    accepted,
    not_accepted: notAccepted,
  }));
  const without_export = skipped.flatMap(({ path, reason }) => (reason === NO_EXPORT ? path : []));
  return `${JSON.stringify({ ok: isOk(summary), assets, without_export, skipped, faults, unneeded })}\n`;
}

export function summaryJunit(summary: Summary): string {
  return junitXml([
    ...summary.faults.map((fault) => failedSuite(PROJECT_FILE, fault)),
    ...rowsOf(summary).map(({ result }) =>
      result.report
        ? reportSuite(nameOf(result), result.report, detailText(result))
        : failedSuite(nameOf(result), result.error),
    ),
    ...summary.skipped.map(({ path, reason }) => skippedSuite(path, `Not checked, since ${reason}.`)),
  ]);
}
