// The verdict, the causes and the issues.
import type { Cause, Report } from "../../schemas/report.js";
import type { Issue } from "../../src/core/issues/issue-list.js";
import { codeTitle, distanceText } from "../data/format.js";
import type { Subject } from "../data/source.js";
import { momentText, verdictOf } from "../data/verdict.js";
import type { Finding } from "../highlight.js";
import { byId, element, fill, prose } from "./dom.js";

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

function placeOf(cause: Cause): string {
  const { error, mesh, vertex, bone } = cause;
  const where = mesh === undefined ? bone : `${mesh}${vertex === undefined ? "" : `, vertex ${vertex}`}`;
  if (error === undefined) return "";
  return `Off by up to ${distanceText(error)}${where === undefined ? "" : ` at ${where},`}${momentText(cause)}`.replace(
    /,?$/,
    ".",
  );
}

function causeContent(cause: Cause, tolerance: number): HTMLElement[] {
  const { code, message, fix, residual, armature, with: others } = cause;
  const together = others?.length ? `With ${others.map((other) => `“${codeTitle(other)}”`).join(" and ")}, it` : "It";
  const share =
    residual <= tolerance ? "explains the whole difference" : `leaves ${distanceText(residual)} unexplained`;
  return [
    element("span", "heading", element("strong", "", codeTitle(code)), element("span", "aside", armature)),
    element("span", "", ...prose(message)),
    element("span", "fix", element("b", "", "Fix "), ...prose(fix)),
    element("span", "aside", `${placeOf(cause)} ${together} ${share}. `, element("code", "code", code)),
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

function allowButton({ severity, allow }: Issue, onAllow?: (entries: string) => void): HTMLElement | undefined {
  if (severity !== "error" || allow === undefined || !onAllow) return undefined;
  const button = element("button", "allow", "Allow this");
  button.onclick = () => onAllow(allow);
  return button;
}

export function showFindings(
  { causes, issues, tolerance, truncated }: Report,
  onChoose: (finding: Finding) => void,
  onAllow?: (entries: string) => void,
): void {
  const causeCards = causes.map((cause) => card(causeContent(cause, tolerance), () => onChoose(cause)));
  const issueCards = issues.map((issue) =>
    card(issueContent(issue), () => onChoose(issue), allowButton(issue, onAllow)),
  );
  fill(byId("causes"), causeCards);
  fill(byId("issues"), issueCards);
  byId("causes-section").hidden = causes.length === 0;
  byId("issues-section").hidden = issues.length === 0;
  byId("no-findings").hidden = causes.length + issues.length > 0;
  byId("findings-panel").scrollTop = 0;
  byId("issues-truncated").hidden = !truncated;
}
