// The verdict, the causes and the issues.
import type { Cause, Report } from "../../schemas/report.js";
import type { Issue } from "../../src/issues/issue-list.js";
import { worstMoment } from "../highlight.js";
import { byId, element, fill, prose } from "./dom.js";
import { codeTitle, counted, distanceText, frameText } from "./format.js";

function verdictOf(report: Report): [kind: string, headline: string] {
  const { ok, compared, tolerance } = report;
  const differs = (worstMoment(report)?.error ?? 0) > tolerance;
  if (!ok) return ["error", differs ? "Differs from Blender" : "Does not pass"];
  if (differs) return ["warning", "Passes, with allowed differences"];
  return compared.poses > 0 ? ["ok", "Matches Blender"] : ["info", "No errors; nothing compared"];
}

function summaryOf(report: Report): string[] {
  const { compared, issues, tolerance } = report;
  if (compared.poses === 0) return issues.some(({ severity }) => severity === "error") ? [] : [NOTHING_COMPARED];
  const worst = worstMoment(report);
  const action = worst?.action === undefined ? "" : ` in ${worst.action}`;
  const frame = worst?.frame === undefined ? "" : ` at frame ${frameText(worst.frame)}`;
  return [
    ...(worst?.error ? [`Off by up to ${distanceText(worst.error)}${action}${frame}.`] : []),
    `${counted(compared.poses, "pose")} compared, at a tolerance of ${distanceText(tolerance)}.`,
  ];
}

const NOTHING_COMPARED = "A rig and its export, opened together, are compared on every frame.";

function causeContent({ code, message, fix, residual, with: others }: Cause, tolerance: number): HTMLElement[] {
  const together = others?.length ? `With ${others.map((other) => `“${codeTitle(other)}”`).join(" and ")}, it` : "It";
  const share =
    residual <= tolerance ? "explains the whole difference" : `leaves ${distanceText(residual)} unexplained`;
  return [
    element("span", "heading", element("strong", "", codeTitle(code))),
    element("span", "", ...prose(message)),
    element("span", "fix", element("b", "", "Fix "), ...prose(fix)),
    element("span", "aside", `${together} ${share}. `, element("code", "code", code)),
  ];
}

export function issueContent({ code, severity, message, count, file, line, pointer }: Issue): HTMLElement[] {
  const place = [file, line === undefined ? "" : `line ${line}`, pointer].filter(Boolean).join(", ");
  const times = count !== undefined && count > 1 && element("span", "aside", `× ${count}`);
  return [
    element("span", "heading", element("span", `badge ${severity}`, severity), element("code", "", code), times),
    element("span", "", ...prose(message)),
    ...(place ? [element("span", "aside", place)] : []),
  ];
}

function card(content: HTMLElement[], onChoose: () => void): HTMLElement {
  const button = element("button", "card", ...content);
  button.onclick = () => {
    unmarkFinding();
    button.ariaCurrent = "true";
    onChoose();
  };
  return element("li", "", button);
}

export const unmarkFinding = (): void => document.querySelector(".card[aria-current]")?.removeAttribute("aria-current");

export function showFindings(report: Report, onCause: (cause: Cause) => void, onIssue: (issue: Issue) => void): void {
  const { causes, issues, tolerance, truncated } = report;
  const [kind, headline] = verdictOf(report);
  byId("verdict").className = kind;
  fill(byId("verdict"), [element("h2", "", headline), ...summaryOf(report).map((line) => element("p", "", line))]);

  const causeCards = causes.map((cause) => card(causeContent(cause, tolerance), () => onCause(cause)));
  const issueCards = issues.map((issue) => card(issueContent(issue), () => onIssue(issue)));
  fill(byId("causes"), causeCards);
  fill(byId("issues"), issueCards);
  byId("causes-section").hidden = causes.length === 0;
  byId("issues-section").hidden = issues.length === 0;
  byId("no-findings").hidden = causes.length + issues.length > 0;
  byId("issues-truncated").hidden = !truncated;
}
