// A project's summary as the index of its pages.
import { escapeMarkup } from "../junit.js";
import { pageFile } from "./pages.js";
import { HEADINGS, headline, isOk, type Markup, type Summary, sectionsOf } from "./summary.js";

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
