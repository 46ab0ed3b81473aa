// The results of a whole check, as text, Markdown, JSON, JUnit XML and an index of pages.
import { PROJECT_FILE } from "../../../../schemas/project.js";
import { counted, figure } from "../../../core/issues/wording.js";
import { escapeMarkup, failedSuite, junitXml, reportSuite, skippedSuite } from "../junit.js";
import { reportText, subjectOf, worstErrorsFirst } from "../report-text.js";
import { paintFor, printable } from "../terminal.js";
import { digestOf } from "./cache.js";
import type { Checked } from "./checker.js";
import type { Asset } from "./find-assets.js";
import type { Unneeded } from "./unneeded.js";

export interface Summary {
  readonly results: readonly Checked[];
  readonly withoutExport: readonly string[];
  readonly unneeded: readonly Unneeded[];
}

const HEADINGS = ["Verdict", "Source", "Export", "Worst error", "First cause"];

const isOk = ({ report }: Checked): boolean => report?.ok === true;
export const allOk = ({ results }: Summary): boolean => results.every(isOk);
const nameOf = ({ source, exports }: Asset): string => subjectOf([source], exports);

function worstError({ report, error }: Checked): string {
  if (!report) return /^error ([A-Z_]+):/.exec(error)?.[1] ?? "";
  const [worst] = worstErrorsFirst(report);
  if (!worst) return figure(Math.max(report.max_error.vertex, report.max_error.position));
  return worst.error === undefined ? worst.code : `${worst.code} ${figure(worst.error)}`;
}

function cellsOf(result: Checked): string[] {
  const { asset, report } = result;
  const [first = "", ...more] = asset.exports;
  const verdict = !report ? "unreadable" : report.ok ? "ok" : "not ok";
  const files = more.length > 0 ? `${first} and ${more.length} more` : first;
  return [verdict, asset.source, files, worstError(result), report?.causes[0]?.code ?? ""].map(printable);
}

function headline({ results }: Summary): string {
  const failed = results.filter((result) => !isOk(result)).length;
  const assets = counted(results.length, "asset");
  return failed > 0 ? `not ok: ${failed} of ${assets} failed` : `ok: ${assets} passed`;
}

function detailText({ asset, report, error }: Checked, stream?: NodeJS.WriteStream): string {
  const subject = nameOf(asset);
  return report
    ? reportText({ sources: [asset.source], exports: asset.exports, report }, stream)
    : `unreadable: ${printable(subject)}\n${error}\n`;
}

function unneededText({ key, entry }: Unneeded): string {
  const where = key === undefined ? "all assets" : JSON.stringify(key);
  return entry === undefined ? `the rule ${where}, which fits no source` : `${JSON.stringify(entry)} for ${where}`;
}

/** The lists that follow the table, each with its heading. */
function notesOf({ results, withoutExport, unneeded }: Summary): [string, string[]][] {
  const accepted = results.flatMap(({ asset, accepted }) =>
    accepted.map((entry) => `${JSON.stringify(entry)} for ${JSON.stringify(asset.key)}`),
  );
  const notes: [string, readonly string[]][] = [
    ["Not checked, since they have no export:", withoutExport],
    [`Added to ${PROJECT_FILE}:`, accepted],
    [`No longer needed in ${PROJECT_FILE}:`, unneeded.map(unneededText)],
  ];
  return notes.flatMap(([heading, items]) => (items.length > 0 ? [[heading, items.map(printable)]] : []));
}

/** The table comes after the failures' reports, so that it is what a long log ends with. */
export function summaryText(summary: Summary, stream?: NodeJS.WriteStream): string {
  const paint = paintFor(stream);
  const rows = [HEADINGS, ...summary.results.map(cellsOf)];
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((cells) => cells[column].length)));
  const table = rows.map((cells, row) => {
    const [verdict, ...rest] = cells.map((cell, column) => cell.padEnd(widths[column]));
    return [row === 0 ? verdict : paint(cells[0] === "ok" ? "green" : "red", verdict), ...rest].join("  ").trimEnd();
  });
  const sections = [
    ...summary.results.filter((result) => !isOk(result)).map((result) => detailText(result, stream).trimEnd()),
    table.join("\n"),
    ...notesOf(summary).map(([heading, items]) => [heading, ...items].join("\n  ")),
    paint(["bold", allOk(summary) ? "green" : "red"], headline(summary)),
  ];
  return `${sections.join("\n\n")}\n`;
}

/** In a code span no name can become a link, a mention or markup, so long as it cannot end the span or the cell. */
const codeSpan = (text: string): string => text && `\`${text.replaceAll("`", "\\u0060").replaceAll("|", "\\u007c")}\``;

export function summaryMarkdown(summary: Summary): string {
  const row = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  const rows = summary.results
    .map(cellsOf)
    .map(([verdict, ...rest]) => row([verdict === "ok" ? verdict : `**${verdict}**`, ...rest.map(codeSpan)]));
  const failures = summary.results
    .filter((result) => !isOk(result))
    .map((result) => {
      // An indented block has no closing fence that a name could imitate.
      const block = detailText(result)
        .trimEnd()
        .replace(/^(?=.)/gm, "    ");
      return `<details><summary><code>${escapeMarkup(printable(nameOf(result.asset)))}</code></summary>\n\n${block}\n\n</details>`;
    });
  const sections = [
    `## rigproof check, ${headline(summary)}`,
    [row(HEADINGS), row(HEADINGS.map(() => "---")), ...rows].join("\n"),
    ...failures,
    ...notesOf(summary).map(([heading, items]) => [`${heading}\n`, ...items.map(codeSpan)].join("\n- ")),
  ];
  return `${sections.join("\n\n")}\n`;
}

export function summaryJson(summary: Summary): string {
  const assets = summary.results.map(({ asset: { source, exports }, report, error, accepted }) => ({
    source,
    exports,
    ...(report ?? { ok: false, error }),
    ...(accepted.length > 0 && { accepted }),
  }));
  const { withoutExport: without_export, unneeded } = summary;
  return `${JSON.stringify({ ok: allOk(summary), assets, without_export, unneeded })}\n`;
}

export function summaryJunit({ results, withoutExport }: Summary): string {
  const suites = results.map((result) => {
    const name = nameOf(result.asset);
    return result.report ? reportSuite(name, result.report, detailText(result)) : failedSuite(name, result.error);
  });
  return junitXml([...suites, ...withoutExport.map((source) => skippedSuite(source, "It has no export."))]);
}

/** Safe as a file name and as a link. The digest keeps apart the assets whose names differ in other characters. */
export const pageName = (asset: Asset): string =>
  `${asset.key.replace(/\W+/g, "-").slice(-80).replace(/^-/, "")}-${digestOf(nameOf(asset)).slice(0, 8)}.html`;

export function summaryHtml(summary: Summary): string {
  const element = (tag: string, text: string): string => `<${tag}>${escapeMarkup(text)}</${tag}>`;
  const rows = summary.results.map((result) => {
    const [verdict, ...rest] = cellsOf(result);
    const link = result.page === undefined ? verdict : `<a href="${pageName(result.asset)}">${verdict}</a>`;
    return `<tr><td>${link}</td>${rest.map((cell) => element("td", cell)).join("")}</tr>`;
  });
  return [
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8" />\n<title>rigproof check</title>',
    "<style>:root { color-scheme: light dark; font-family: system-ui } td, th { padding: 0.2em 1em 0.2em 0; text-align: left } pre { white-space: pre-wrap }</style>",
    element("h1", headline(summary)),
    `<table>\n<tr>${HEADINGS.map((heading) => element("th", heading)).join("")}</tr>\n${rows.join("\n")}\n</table>`,
    ...notesOf(summary).map(([heading, items]) => element("pre", [heading, ...items].join("\n  "))),
    ...summary.results.filter((result) => !isOk(result)).map((result) => element("pre", detailText(result))),
    "</html>\n",
  ].join("\n");
}
