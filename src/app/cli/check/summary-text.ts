// A project's summary for the terminal, and as Markdown, JSON and JUnit XML.
import { PROJECT_FILE } from "../../../../schemas/project.js";
import { failedSuite, junitXml, reportSuite, skippedSuite } from "../junit.js";
import { type Paint, paintFor } from "../terminal.js";
import { NO_EXPORT } from "./find-assets.js";
import {
  detailText,
  HEADINGS,
  headline,
  isOk,
  type Markup,
  nameOf,
  rowsOf,
  type Summary,
  sectionsOf,
  unneededEntries,
} from "./summary.js";

const COLOURS = { failed: "red", allowed: "yellow", passed: "green" } as const;

const terminalMarkup = (paint: Paint): Markup => ({
  name: (text) => text,
  prose: (text) => text,
  list: (items) => items.join("\n  "),
  fix: (text) => `${paint("green", "Fix")}: ${text}`,
  section: (heading, blocks, code) =>
    [paint("bold", heading) + (code ? paint("dim", ` [${code}]`) : ""), ...blocks].join("\n  "),
  table(rows) {
    const widths = HEADINGS.map(({ length }, at) => Math.max(length, ...rows.map(({ cells }) => cells[at].length)));
    const padded = (cells: readonly string[]): string[] => cells.map((cell, at) => cell.padEnd(widths[at]));
    const lines = rows.map(({ cells, outcome }) => padded(cells).with(0, paint(COLOURS[outcome], padded(cells)[0])));
    return [padded(HEADINGS), ...lines].map((cells) => cells.join("  ").trimEnd()).join("\n");
  },
});

/** The table and the verdict come last, so that they are what a long log ends with. */
export function summaryText(summary: Summary, verbose?: boolean, stream?: NodeJS.WriteStream): string {
  const paint = paintFor(stream);
  const failed = rowsOf(summary).filter(({ outcome }) => verbose && outcome === "failed");
  const sections = [
    ...failed.map(({ result }) => detailText(result, true, stream).trimEnd()),
    ...sectionsOf(summary, { ...terminalMarkup(paint), isBrief: !verbose }),
    paint(["bold", isOk(summary) ? "green" : "red"], headline(summary)),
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

const MARKDOWN: Markup = {
  name: codeSpan,
  prose,
  list: (items) => items.map((item) => `- ${item}`).join("\n"),
  fix: (text) => `**Fix:** ${text}`,
  section: (heading, blocks) => [`### ${heading}`, ...blocks].join("\n\n"),
  table(rows) {
    const lines = rows.map(({ outcome, cells }) => (outcome === "failed" ? cells.with(0, `**${cells[0]}**`) : cells));
    return [HEADINGS, HEADINGS.map(() => "---"), ...lines].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
  },
  isBrief: true,
};

export const summaryMarkdown = (summary: Summary): string =>
  `## rigproof check, ${headline(summary)}\n\n${sectionsOf(summary, MARKDOWN).join("\n\n")}\n`;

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
