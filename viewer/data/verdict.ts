// A report in a headline and a few sentences. Only an export that was compared, and matches, is green.
import type { Coverage, Report } from "../../schemas/report.js";
import type { Issue } from "../../src/core/issues/issue-list.js";
import { errorText, lengthText } from "../../src/core/issues/lengths.js";
import { titleOf } from "../../src/core/issues/wording.js";
import { headline } from "../../src/verdict/verify/digest.js";
import { counted, frameText } from "./format.js";
import type { Subject } from "./source.js";
import { DIFFERENCES, isOfTake, type Place, type Take } from "./takes.js";

export interface Verdict {
  readonly tone: "ok" | "warning" | "error" | "info";
  readonly headline: string;
  readonly lines: readonly string[];
  readonly coverage: readonly { readonly text: string; readonly isWhole: boolean }[];
}

/** The mismatch with the largest distance. */
export const worstIssue = (issues: readonly Issue[]): Issue | undefined =>
  issues
    .filter(({ code, error }) => DIFFERENCES.includes(code) && error !== undefined)
    .sort((a, b) => (b.error ?? 0) - (a.error ?? 0))[0];

/** Where the distance is largest. An issue names where a difference starts, and it may have grown further down. */
export function worstMoment(report: Pick<Report, "issues" | "actions">): (Place & { error?: number }) | undefined {
  const { issues, actions = [] } = report;
  // A control bone that differs gives only a warning, and moves no vertex.
  const issue = worstIssue(issues.filter(({ severity, allow }) => severity === "error" || allow !== undefined));
  const [action] = actions.filter(({ matches }) => !matches).sort((a, b) => b.error - a.error);
  if (!action || action.error <= 1.001 * (issue?.error ?? 0)) return issue;
  const { armature, name, clip, worst_frame, error } = action;
  return { armature, action: name, clip, frame: worst_frame, error };
}

const errorsOf = ({ issues }: Report): Issue[] => issues.filter(({ severity }) => severity === "error");

/** Where the page opens: at the largest distance, or else at an error of another kind, such as a clip's early end. */
export const openingPlace = (report: Report): Place | undefined =>
  worstMoment(report) ?? errorsOf(report).find(({ action }) => action !== undefined);

/** An action that is right on its compared frames may still be wrong between or after them. */
export function takeLabel(take: Take, { takes, model, checked, report }: Subject): string {
  const { armature, action, summary } = take;
  if (action === undefined) return "Still pose";
  const hasTwin = takes.filter((each) => each.armature === armature && each.action === action).length > 1;
  const name = `${model.armatures.length > 1 ? `${armature}: ` : ""}${action}${hasTwin ? ` as ${summary?.clip}` : ""}`;
  if (!summary) return checked === "pair" ? `${name} (not compared)` : name;
  const { vertex } = summary.max_error;
  if (!summary.matches)
    return `${name} (off by ${lengthText(vertex > take.tolerance ? vertex : summary.error, report.unit)})`;
  if (checked !== "pair") return name;
  const fault = errorsOf(report).find((issue) => isOfTake(issue, take) && !(hasTwin && worstIssue([issue])));
  return `${name} (${fault ? titleOf(fault.code).toLowerCase() : "matches"})`;
}

function momentText({ action, frame }: Place): string {
  return `${action === undefined ? "" : ` in ${action}`}${frame === undefined ? "" : ` at frame ${frameText(frame)}`}`;
}

function headlineOf({ checked, report }: Pick<Subject, "checked" | "report">): Pick<Verdict, "tone" | "headline"> {
  const { ok, compared, coverage, issues } = report;
  const unchecked = ok ? "info" : "error";
  if (checked === "rig") return { tone: unchecked, headline: "No export has been checked" };
  if (checked === "export") return { tone: unchecked, headline: "Not compared: there is no rig" };
  if (!ok) return { tone: "error", headline: worstMoment(report) ? "Differs from Blender" : "Does not pass" };
  if (!coverage || compared.poses === 0) return { tone: "warning", headline: "Nothing was compared" };
  if (worstMoment(report) || issues.some(({ allow }) => allow !== undefined)) {
    return { tone: "warning", headline: "Passes, with allowed differences" };
  }
  return { tone: "ok", headline: "Matches Blender" };
}

function linesOf({ checked, report }: Pick<Subject, "checked" | "report">): string[] {
  const { ok, compared, tolerance } = report;
  if (checked === "export") return ["Add the rig that this was exported from, to compare them on every frame."];
  if (checked === "pair") {
    const measured = `${counted(compared.poses, "pose")} compared, at a tolerance of ${lengthText(tolerance, report.unit)}.`;
    const howBad = report.grade === "exact" ? [] : [`${headline(report, "the rig", "The export")}.`];
    return [...howBad, ...(compared.poses > 0 ? [measured] : [])];
  }
  const worst = worstMoment(report);
  if (worst?.error) {
    return [
      `The rig differs from its own expected poses by up to ${errorText(worst.error, report)}${momentText(worst)}.`,
    ];
  }
  if (!ok) return ["The rig itself has errors."];
  const own = compared.poses > 0 ? `The rig gives its own ${counted(compared.poses, "expected pose")}. ` : "";
  return [`${own}Add its export, to compare them on every frame.`];
}

const COVERAGE_WORDS: Record<keyof Coverage, [one: string, many?: string]> = {
  meshes: ["mesh", "meshes"],
  faces: ["triangle"],
  shape_keys: ["shape key"],
  actions: ["action"],
};

function coverageOf({ coverage }: Report): Verdict["coverage"] {
  return Object.entries(COVERAGE_WORDS).flatMap(([part, words]) => {
    const { compared = 0, total = 0 } = coverage?.[part as keyof Coverage] ?? {};
    const text = `${compared.toLocaleString("en")} of ${counted(total, ...words)}`;
    return total > 0 ? { text, isWhole: compared === total } : [];
  });
}

export const verdictOf = (subject: Pick<Subject, "checked" | "report">): Verdict => ({
  ...headlineOf(subject),
  lines: linesOf(subject),
  coverage: coverageOf(subject.report),
});
