// A report as a person reads it: one sentence on how bad it is, then one item for each mistake.
// The command line, JUnit, Markdown, the pages and the add-on all show these words.
import type { Cause, Report } from "../../../schemas/report.js";
import { type AllowEntry, entryText, parseEntry, splitEntries } from "../../core/issues/allow-entry.js";
import { GRADES, type Grade } from "../../core/issues/code-entry.js";
import type { Issue } from "../../core/issues/issue-list.js";
import { amountOf, errorText, lengthText } from "../../core/issues/lengths.js";
import { counted, shortList, titleOf } from "../../core/issues/wording.js";
import { groupBy } from "../../core/math/lists.js";
import { capOver, MISMATCHES, widestOfEach } from "./allow.js";
import { gradeOfDistance, gradeOfError, worstGrade } from "./grade.js";

/** One mistake: a cause with the symptoms that it explains, or the errors of one kind that no cause explains. */
export interface DigestItem {
  readonly code: string;
  /** "Keys thinned". */
  readonly title: string;
  readonly grade: Grade;
  /** In world units. */
  readonly error?: number;
  /** "13 mm, at Hand.R in Walk, frame 14; 13 actions", or the names of what is missing. It may be empty. */
  readonly place: string;
  readonly message: string;
  readonly fix: string;
  /** Whether `allow` accepted it. */
  readonly isAccepted: boolean;
  /** For a slight error that is not accepted, the entries of `allow` that accept that much anywhere. */
  readonly accept?: string;
  readonly cause?: Cause;
  readonly issues: readonly Issue[];
}

const isError = ({ severity }: Issue): boolean => severity === "error";
const entriesOf = ({ allow = "" }: Issue): AllowEntry[] => splitEntries(allow).map(parseEntry);
const distinct = (names: readonly (string | undefined)[]): string[] => [
  ...new Set(names.flatMap((name) => name ?? [])),
];
const largestFirst = (a: { error?: number }, b: { error?: number }): number => (b.error ?? 0) - (a.error ?? 0);

function placeOf(worst: Issue | Cause, actions: number, { unit }: Report): string {
  const { error, action, frame, armature } = worst;
  const { shape_key, object } = worst as Partial<Issue>;
  const part = worst.bone ?? shape_key ?? worst.mesh ?? object;
  const where = [part && `at ${part}`, armature && `of ${armature}`, action && `in ${action}`];
  const parts = [
    error !== undefined && lengthText(error, unit),
    where.filter(Boolean).join(" "),
    frame !== undefined && `frame ${frame}`,
  ];
  return parts.filter(Boolean).join(", ") + (actions > 1 ? `; ${actions} actions` : "");
}

/** A share of the size is the same in every unit, but with several armatures each has a size of its own. */
function acceptance(entries: readonly AllowEntry[], hasOneSize: boolean, { size }: Report): string | undefined {
  if (entries.length === 0 || entries.some(({ cap }) => cap === undefined)) return undefined;
  const anywhere = widestOfEach(entries.map(({ code, cap, count }) => ({ code, cap, count })));
  const inPercent = ({ cap = 0, ...entry }: AllowEntry): AllowEntry => ({
    ...entry,
    cap: `${capOver((100 * amountOf(cap)) / size, 2)}%`,
  });
  return (hasOneSize ? anywhere.map(inPercent) : anywhere).map(entryText).join(",");
}

function causeItem(cause: Cause, judged: readonly Issue[], report: Report): DigestItem {
  const { code, error, message, fix, armature, details } = cause;
  const issues = judged.filter((issue) => issue.causes?.includes(code) && issue.armature === armature);
  const needed = issues.filter(isError).flatMap((issue) => entriesOf(issue).filter((entry) => entry.code === code));
  const grade = error === undefined ? "visible" : gradeOfDistance(error, report.size);
  return {
    code,
    title: titleOf(code),
    grade,
    error,
    place: placeOf(cause, Array.isArray(details?.actions) ? details.actions.length : 0, report),
    message,
    fix,
    isAccepted: report.ok || (issues.length > 0 && needed.length === 0),
    accept: grade === "slight" ? acceptance(needed, !armature, report) : undefined,
    cause,
    issues,
  };
}

function issueItem(alike: readonly Issue[], report: Report): DigestItem {
  const issues = alike.toSorted(largestFirst);
  // The vertices are what a player sees, and a joint only moves them.
  const worst = issues.find(({ code }) => code === "VERTEX_MISMATCH") ?? issues[0];
  const { code, error, message, fix = "", armature } = worst;
  const grade = worstGrade(
    (code === "VERTEX_MISMATCH" ? [worst] : issues).map((each) => gradeOfError(each, report.size)),
  );
  const names = issues.flatMap(
    (each) => each.bones ?? each.shape_key ?? each.bone ?? each.mesh ?? each.object ?? each.action,
  );
  const isMissing = code.endsWith("_MISSING") && code !== "VERTICES_MISSING";
  const others = issues.length > 1 && !MISMATCHES.includes(code) ? `; ${issues.length - 1} more like it` : "";
  return {
    code,
    title: titleOf(code),
    grade,
    error,
    place:
      error === undefined || isMissing
        ? shortList(distinct(names), 5)
        : placeOf(worst, distinct(issues.map(({ action }) => action)).length, report) + others,
    message,
    fix,
    isAccepted: !isError(worst),
    accept: grade === "slight" && isError(worst) ? acceptance(issues.flatMap(entriesOf), !armature, report) : undefined,
    issues,
  };
}

/** What fails first, worst first, and then what passes only because it is allowed. */
export function digestOf(report: Report): DigestItem[] {
  const judged = report.issues.filter((issue) => isError(issue) || issue.allow !== undefined);
  // The search over `expected` poses also lists the runners-up, which would explain the same values another way.
  const [best] = report.causes;
  const causes = report.causes.filter(
    (cause) => report.coverage || cause === best || cause.armature !== best.armature || best.with?.includes(cause.code),
  );
  const isFolded = ({ code, causes: explaining }: Issue): boolean =>
    causes.some((cause) => explaining?.includes(cause.code)) ||
    (causes.length > 0 && MISMATCHES.includes(code) && report.unexplained <= report.tolerance);
  const kindOf = ({ code, fix, severity }: Issue) =>
    JSON.stringify([MISMATCHES.includes(code) || [code, fix], severity]);
  const unfolded = judged.filter((issue) => !isFolded(issue));
  const items = [
    ...causes.map((cause) => causeItem(cause, judged, report)),
    ...[...groupBy(unfolded, kindOf).values()].map((issues) => issueItem(issues, report)),
  ];
  const rank = ({ isAccepted, grade }: DigestItem): number => GRADES.indexOf(grade) - (isAccepted ? GRADES.length : 0);
  return items.sort((a, b) => rank(b) - rank(a) || Number(!a.cause) - Number(!b.cause) || largestFirst(a, b));
}

function lackedText({ coverage, issues }: Report): string {
  const kinds = [
    ["MESH_MISSING", coverage?.meshes, "mesh", "meshes"],
    ["SHAPE_KEY_MISSING", coverage?.shape_keys, "shape key", "shape keys"],
    ["ACTION_MISSING", coverage?.actions, "action", "actions"],
  ] as const;
  const lacked = kinds.flatMap(([missing, share, one, many]) => {
    const isLacked = issues.some(({ code, allow }) => code === missing && allow !== undefined);
    if (!isLacked || !share || share.compared === share.total) return [];
    return `${share.total - share.compared} of ${counted(share.total, one, many)}`;
  });
  return lacked.join(" and ");
}

const HOW_FAR = { exact: "", slight: "slightly off", visible: "visibly off", broken: "far off" } as const;

/** "robot.fbx is slightly off robot.blend, by up to 13 mm (0.15% of its size), and lacks 1 of 15 actions". */
export function headline(report: Report, source: string, exported: string): string {
  const { ok, grade, max_error, size, tolerance, compared } = report;
  const distance = max_error.vertex;
  const lacked = lackedText(report);
  if (grade !== "exact" && distance > tolerance) {
    const off = `${HOW_FAR[gradeOfDistance(distance, size)]} ${source}, by up to ${errorText(distance, report)}`;
    return `${exported} is ${off}${lacked && `, and lacks ${lacked}`}`;
  }
  if (lacked) return `${exported} lacks ${lacked} of ${source}`;
  if (compared.poses === 0 && !ok) return `${exported} could not be compared with ${source}`;
  return `${exported} ${grade === "exact" ? "matches" : "does not match"} ${source}`;
}
