// A project's summary for the terminal, and as Markdown, JSON and JUnit XML.
import { PROJECT_FILE } from "../../../../schemas/project.js";
import { failedSuite, junitXml, reportSuite, skippedSuite } from "../junit.js";
import { paintFor } from "../terminal.js";
import { NO_EXPORT } from "./find-assets.js";
import {
  causeGroupsOf,
  detailText,
  HEADINGS,
  headline,
  isOk,
  nameOf,
  notesOf,
  rowsOf,
  type Summary,
} from "./summary.js";

const COLOURS = { failed: "red", allowed: "yellow", passed: "green" } as const;
const MOST_NOTES = 20;

/** A project may have thousands of props without a source. */
const shortened = (items: readonly string[]): readonly string[] =>
  items.length > MOST_NOTES
    ? [...items.slice(0, MOST_NOTES), `and ${items.length - MOST_NOTES} more, which --json lists`]
    : items;

/** The table and the verdict come last, so that they are what a long log ends with. */
export function summaryText(summary: Summary, verbose?: boolean, stream?: NodeJS.WriteStream): string {
  const paint = paintFor(stream);
  const rows = rowsOf(summary);
  const groups = causeGroupsOf(rows).map(({ heading, code, sets }) => [
    `${paint("bold", heading)}${code && paint("dim", ` [${code}]`)}`,
    ...sets.flatMap(({ assets, fix }) => [
      ...assets.map(({ name, text }) => `${name}: ${text}`),
      ...(fix ? [`${paint("green", "Fix")}: ${fix}`] : []),
    ]),
  ]);
  const widths = HEADINGS.map(({ length }, at) => Math.max(length, ...rows.map(({ cells }) => cells[at].length)));
  const padded = (cells: readonly string[]): string[] => cells.map((cell, at) => cell.padEnd(widths[at]));
  const table = rows.map(({ cells, outcome }) =>
    padded(cells).map((cell, at) => (at ? cell : paint(COLOURS[outcome], cell))),
  );
  const failed = rows.filter(({ outcome }) => verbose && outcome === "failed");
  const sections = [
    ...failed.map(({ result }) => detailText(result, true, stream).trimEnd()),
    ...groups.map((lines) => lines.join("\n  ")),
    [padded(HEADINGS), ...table].map((cells) => cells.join("  ").trimEnd()).join("\n"),
    ...notesOf(summary).map(([heading, items]) => [heading, ...(verbose ? items : shortened(items))].join("\n  ")),
    paint(["bold", isOk(summary) ? "green" : "red"], headline(summary, rows)),
  ];
  return `${sections.join("\n\n")}\n`;
}

/** In a code span no name can become a link, a mention or markup, so long as it cannot end the span or the cell. */
const codeSpan = (text: string): string => text && `\`${text.replaceAll("`", "\\u0060").replaceAll("|", "\\u007c")}\``;

/** A sentence may hold names. A zero-width space keeps them from becoming mentions and links. */
function prose(text: string): string {
  const plain = (part: string): string =>
    part.replace(/[\\`*_[\]<>|&~$]/g, "\\$&").replace(/[@#]|:(?=\/)|www/gi, "$&&#8203;");
  return text
    .split(/`([^`]+)`/)
    .map((part, at) => (at % 2 ? codeSpan(part) : plain(part)))
    .join("");
}

export function summaryMarkdown(summary: Summary): string {
  const rows = rowsOf(summary);
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  const table = rows.map(({ outcome, cells: [verdict, source, files, ...rest] }) =>
    line([outcome === "failed" ? `**${verdict}**` : verdict, codeSpan(source), codeSpan(files), ...rest.map(prose)]),
  );
  const groups = causeGroupsOf(rows).flatMap(({ heading, sets }) => [
    `### ${heading}`,
    ...sets.flatMap(({ assets, fix }) => [
      assets.map(({ name, text }) => `- ${codeSpan(name)}: ${prose(text)}`).join("\n"),
      ...(fix ? [`**Fix:** ${prose(fix)}`] : []),
    ]),
  ]);
  const sections = [
    `## rigproof check, ${headline(summary, rows)}`,
    ...groups,
    [line(HEADINGS), line(HEADINGS.map(() => "---")), ...table].join("\n"),
    ...notesOf(summary).map(([heading, items]) => [`${heading}\n`, ...shortened(items).map(codeSpan)].join("\n- ")),
  ];
  return `${sections.join("\n\n")}\n`;
}

export function summaryJson(summary: Summary): string {
  const { results, skipped, faults, unneeded } = summary;
  const assets = results.map(
    ({ asset: { source, exports, missing }, models, report, error, accepted, notAccepted }) => ({
      source,
      exports,
      ...(missing.length > 0 && { missing }),
      ...(models?.length && { models }),
      ...(report ?? { ok: false, error }),
      accepted,
      not_accepted: notAccepted,
    }),
  );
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
