// A project's summary for the terminal, and as Markdown and HTML.
import { escapeMarkup } from "../junit.js";
import { type Paint, paintFor } from "../terminal.js";
import { pageFile } from "./pages.js";
import { detailText, HEADINGS, headline, isOk, type Markup, rowsOf, type Summary, sectionsOf } from "./summary.js";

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

/** On a narrow screen, each row of the table becomes a card. */
const STYLE = `:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
body { max-width: 70rem; margin: auto; padding: 0 1rem 2rem } h1 { font-size: 1.4rem } h2 { font-size: 1.1rem; margin: 1.5rem 0 0 }
ul { margin: .4rem 0; padding-left: 1.2rem } p { margin: .4rem 0 } table { width: 100%; margin-top: 2rem; border-collapse: collapse }
tr { border-bottom: 1px solid #8885 } td, th { padding: .3rem 1rem .3rem 0; text-align: left; vertical-align: top }
td:first-child { font-weight: bold; white-space: nowrap }
.failed { color: light-dark(#b3261e, #ff8577) } .allowed { color: light-dark(#855c00, #f5c451) } .passed { color: light-dark(#0a6b45, #35e0a1) }
@media (max-width: 45rem) { tr, td { display: block } tr { padding: .5rem 0 } td { padding: 0 } thead, td:empty { display: none } }`;

const element = (tag: string, content: string): string => `<${tag}>${content}</${tag.split(" ")[0]}>`;
const elements = (tag: string, items: readonly string[]): string => items.map((item) => element(tag, item)).join("\n");

const HTML: Markup = {
  name: (text, page) => (page ? element(`a href="${page}"`, escapeMarkup(text)) : escapeMarkup(text)),
  prose: (text) => escapeMarkup(text).replace(/`([^`]+)`/g, "<code>$1</code>"),
  list: (items) => element("ul", elements("li", items)),
  fix: (text) => element("p", `<strong>Fix:</strong> ${text}`),
  section: (heading, blocks) => [element("h2", escapeMarkup(heading)), ...blocks].join("\n"),
  table(rows) {
    const lines = rows.map(
      ({ outcome, cells }) => element(`td class="${outcome}"`, cells[0]) + elements("td", cells.slice(1)),
    );
    return element("table", element("thead", element("tr", elements("th", HEADINGS))) + elements("tr", lines));
  },
};

const pageOf = (...body: string[]): string =>
  [
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8" />\n<title>rigproof check</title>',
    '<meta name="viewport" content="width=device-width, initial-scale=1" />',
    element("style", STYLE),
    ...body,
    "</html>\n",
  ].join("\n");

export function summaryHtml(summary: Summary, date: string): string {
  const heading = element(`h1 class="${isOk(summary) ? "passed" : "failed"}"`, headline(summary));
  return pageOf(heading, element("p", `Checked ${date}`), ...sectionsOf(summary, HTML));
}

/** Every shard writes this same page. It holds no verdict, since no shard knows the others'. */
export function shardsHtml(shards: number): string {
  const pages = Array.from({ length: shards }, (_, at) => pageFile("index", [at + 1, shards]));
  return pageOf(
    element("h1", `rigproof check, in ${shards} shards`),
    HTML.list(pages.map((page, at) => HTML.name(`Shard ${at + 1}`, page))),
  );
}
