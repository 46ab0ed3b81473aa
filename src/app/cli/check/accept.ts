// The entries of `allow` that `--accept` writes for a failing report. Each has a cap, so the loss cannot grow.

import type { Report } from "../../../../schemas/report.js";
import { type AllowEntry, entryText, parseEntry, splitEntries } from "../../../core/issues/allow-entry.js";
import { LAYER_CAUSES } from "../../../core/issues/causes.js";
import type { Issue } from "../../../core/issues/issue-list.js";
import { amountOf, errorText } from "../../../core/issues/lengths.js";
import { groupBy } from "../../../core/math/lists.js";
import { MISMATCHES, widestOfEach } from "../../../verdict/verify/allow.js";
import { gradeOfDistance } from "../../../verdict/verify/grade.js";

/** Up to this many entries of one code keep their names. */
const MOST_NAMED = 3;
/** A distance keeps its own entry if it is this many times the next, since sharing its cap would loosen the others. */
const OUTLIER_RATIO = 2;

/** These say where an export differs from its source, and not why. Usually one of the two was edited since. */
const isMereDifference = (code: string): boolean => [...MISMATCHES, ...LAYER_CAUSES].some((each) => each === code);

const distanceOf = ({ cap }: AllowEntry): number => amountOf(cap ?? Infinity);
const errorsOf = ({ issues }: Report): Issue[] => issues.filter(({ severity }) => severity === "error");

/** An entry without a cap gets a count: that of its issue, less one for each of the issue's other entries. */
function cappedEntries({ allow = "", count = 1 }: Issue): AllowEntry[] {
  const entries = splitEntries(allow).map(parseEntry);
  const most = Math.max(1, count - (entries.length - 1));
  return entries.map((entry) => (entry.cap === undefined ? { ...entry, count: entry.count ?? most } : entry));
}

/** Why the report's errors are not a known loss, if they are not. */
export function whyNotAcceptable(report: Report): string | undefined {
  const { bones, objects, vertices } = report.compared;
  const errors = errorsOf(report);
  if (bones + objects + vertices === 0) return "nothing could be compared";
  const fatal = errors.find(({ allow }) => !allow);
  if (fatal) return `no entry can allow ${fatal.code}`;
  const [worst] = errors
    .flatMap(cappedEntries)
    .filter((entry) => isMereDifference(entry.code) && gradeOfDistance(distanceOf(entry), report.size) !== "slight")
    .sort((a, b) => distanceOf(b) - distanceOf(a));
  const amount = worst?.cap === undefined ? "" : ` by ${errorText(distanceOf(worst), report)}`;
  return worst && `it differs from its source${amount}, and no known loss explains that`;
}

/** The pattern that fits every name, by the start that they share. There is none if they share nothing. */
function sharedPattern(names: readonly string[]): string | undefined {
  const [first, ...others] = names.map((name) => name.match(/\\.|./gsu) ?? []);
  const end = first.findIndex((letter, at) => others.some((letters) => letters[at] !== letter));
  return end === 0 ? undefined : `${first.slice(0, end < 0 ? undefined : end).join("")}*`;
}

function merged(ofOneCode: readonly AllowEntry[]): readonly AllowEntry[] {
  if (ofOneCode.length <= MOST_NAMED) return ofOneCode;
  const [widest, ...rest] = ofOneCode.toSorted((a, b) => distanceOf(b) - distanceOf(a) || 0);
  const isCounted = widest.count !== undefined;
  if (!isCounted && widest.name && distanceOf(widest) > OUTLIER_RATIO * distanceOf(rest[0])) {
    return [widest, ...merged(rest)];
  }
  const name = isCounted ? sharedPattern(ofOneCode.map((entry) => entry.name ?? "*")) : undefined;
  return widestOfEach(ofOneCode.map((entry) => ({ ...entry, name })));
}

/** Lists of entries that should each make the report pass, the shortest first. */
export function waysToAccept(report: Report): string[][] {
  const narrowest = widestOfEach(errorsOf(report).flatMap(cappedEntries));
  const kinds = groupBy(narrowest, ({ code, cap, count }) => `${code} ${cap === undefined} ${count === undefined}`);
  // Each armature is counted by itself, so a count that they shared would let another one lose as much.
  const hasSeveral = report.issues.some(({ armature }) => armature !== undefined);
  const fewest = [...kinds.values()].flatMap((alike) => (hasSeveral && alike[0].count ? alike : merged(alike)));
  return (fewest.length < narrowest.length ? [fewest, narrowest] : [narrowest]).map((list) => list.map(entryText));
}
