// The verdict, the causes and the issues.
import type { Report } from "../../schemas/report.js";
import type { Issue } from "../../src/core/issues/issue-list.js";
import { type DigestItem, digestOf } from "../../src/verdict/verify/digest.js";
import type { Subject } from "../data/source.js";
import { verdictOf } from "../data/verdict.js";
import type { Reported } from "../highlight.js";
import { byId, element, fill, fillList, prose } from "./dom.js";

export function showVerdict(subject: Subject): void {
  const { tone, headline, lines, coverage } = verdictOf(subject);
  const parts = coverage.map(({ text, isWhole }) => element("li", isWhole ? "" : "short", text));
  const list = element("ul", "coverage", ...parts);
  list.ariaLabel = "Compared";
  byId("verdict").className = tone;
  fill(byId("verdict"), [
    element("h2", "", headline),
    element("p", "subject", subject.title),
    ...lines.map((line) => element("p", "", line)),
    parts.length > 0 && list,
  ]);
}

function itemContent({ code, title, grade, place, message, fix, isAccepted }: DigestItem): HTMLElement[] {
  const badge = element("span", `badge ${isAccepted ? "warning" : "error"}`, isAccepted ? "accepted" : grade);
  return [
    element("span", "heading", element("strong", "", title), badge),
    element("span", "", place),
    element("span", "aside", ...prose(message)),
    element("span", "fix", element("b", "", "Fix "), ...prose(fix)),
    element("code", "aside", code),
  ];
}

export function issueContent({ code, severity, message, count, armature, file, line, pointer }: Issue): HTMLElement[] {
  const place = [armature, file, line === undefined ? "" : `line ${line}`, pointer].filter(Boolean).join(", ");
  const times = count !== undefined && count > 1 && element("span", "aside", `× ${count}`);
  return [
    element("span", "heading", element("span", `badge ${severity}`, severity), element("code", "", code), times),
    element("span", "", ...prose(message)),
    ...(place ? [element("span", "aside", place)] : []),
  ];
}

function card(content: HTMLElement[], onChoose: () => void, allowButton?: HTMLElement): HTMLElement {
  const button = element("button", "card", ...content);
  button.onclick = () => {
    unmarkFinding();
    button.ariaCurrent = "true";
    onChoose();
  };
  return element("li", "", button, allowButton);
}

export const unmarkFinding = (): void => document.querySelector(".card[aria-current]")?.removeAttribute("aria-current");

/** A cause is accepted by its own entries, so that the other causes of its symptoms still fail. */
function allowButton(
  { cause, issues, isAccepted }: DigestItem,
  onAllow?: (entries: string) => void,
): HTMLElement | undefined {
  const entries = cause ? cause.allow : issues.flatMap(({ allow }) => allow ?? []).join();
  if (isAccepted || !entries || !onAllow) return undefined;
  const button = element("button", "allow", "Allow this");
  button.onclick = () => onAllow(entries);
  return button;
}

export function showFindings(
  report: Report,
  onChoose: (reported: Reported) => void,
  onAllow?: (entries: string) => void,
): void {
  const { issues, truncated } = report;
  const items = digestOf(report);
  fillList("causes", items, (item) =>
    card(itemContent(item), () => onChoose(item.cause ?? item.issues[0]), allowButton(item, onAllow)),
  );
  fillList("issues", issues, (issue) => card(issueContent(issue), () => onChoose(issue)));
  byId("causes-section").hidden = items.length === 0;
  byId("issues-section").hidden = issues.length === 0;
  byId("no-findings").hidden = items.length + issues.length > 0;
  byId("findings-panel").scrollTop = 0;
  byId("issues-truncated").hidden = !truncated;
}
