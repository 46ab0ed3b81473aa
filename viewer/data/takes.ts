// What the timeline can play: each action or clip, and the pose that the document itself holds.
import type { PlayedArmature } from "../../schemas/play.js";
import type { ActionSummary, Report } from "../../schemas/report.js";
import type { Code } from "../../src/core/issues/codes.js";
import { keyAtOrBefore } from "../../src/runtime/animation/search.js";
import { MISMATCHES } from "../../src/verdict/verify/allow.js";

/** The issues whose distance is between a thing's two places. */
export const DIFFERENCES: readonly Code[] = [
  ...MISMATCHES,
  "MODIFIER_MISMATCH",
  "SHAPE_KEY_MISMATCH",
  "WEIGHT_MISMATCH",
  "EXPECTED_MISMATCH",
];

export interface Take {
  /** Both are absent for the document's own pose. */
  readonly armature?: string;
  readonly action?: string;
  /** The frames that can be shown, rising. */
  readonly frames: readonly number[];
  readonly summary?: ActionSummary;
  /** The distance above which a vertex is coloured. */
  readonly tolerance: number;
}

/** A moment, as an issue or a cause names it. */
export interface Place {
  readonly armature?: string;
  readonly action?: string;
  /** Tells apart two clips of one action. */
  readonly clip?: string;
  readonly frame?: number;
}

/** A longer action is shown at wider steps, beside the frames that the report names. */
const MOST_STEPS = 10_000;

/** A time in float32 seconds misses its whole frame by a little. */
const rounded = (frame: number): number => Number(frame.toFixed(3));

function framesSpanning(first: number, last: number): number[] {
  const step = Math.max(1, Math.ceil((last - first) / MOST_STEPS));
  const count = Math.max(0, Math.ceil((last - Math.floor(first)) / step) - 1);
  return [first, ...Array.from({ length: count }, (_, index) => Math.floor(first) + (index + 1) * step), last];
}

/** A report names an armature only where it has several. */
export const isOfTake = ({ armature, action }: Place, take: Pick<Take, "armature" | "action">): boolean =>
  action === take.action && (armature === undefined || take.armature === undefined || armature === take.armature);

/** The frames of a take at which the report has a cause or an issue. */
export function namedFrames(take: Pick<Take, "armature" | "action">, { causes, issues }: Report): number[] {
  return [...causes, ...issues].flatMap((finding) => (isOfTake(finding, take) ? (finding.frame ?? []) : []));
}

function takesOfArmature({ name: armature, actions, tolerance }: PlayedArmature, report: Report): Take[] {
  const summaries = (report.actions ?? []).filter((summary) => (summary.armature ?? armature) === armature);
  const spans = new Map(actions.map((each) => [each.name, [each.first_frame, each.last_frame].map(rounded)]));
  return [...new Set([...spans.keys(), ...summaries.map(({ name }) => name)])].flatMap((action) => {
    const own = summaries.filter(({ name }) => name === action);
    const [first, last] = spans.get(action) ?? [0, 0];
    const shared = [...framesSpanning(first, last), ...namedFrames({ armature, action }, report)];
    return (own.length > 0 ? own : [undefined]).map((summary) => ({
      armature,
      action,
      summary,
      frames: [...new Set([...shared, ...(summary?.frames ?? [])])].sort((a, b) => a - b),
      // An action may match by the rounding that its file declares, which is added to the tolerance.
      tolerance: summary?.matches ? Math.max(tolerance, 1.001 * summary.error) : tolerance,
    }));
  });
}

export function takesOf(armatures: readonly PlayedArmature[], report: Report): Take[] {
  const still = { frames: [0], tolerance: report.tolerance };
  // Armatures whose bones share names all get each action, and it is meant for the one that was compared in it.
  const isAnothers = (take: Take): boolean =>
    !take.summary &&
    (report.actions ?? []).some(({ name }) => name === take.action) &&
    !report.issues.some((issue) => issue.severity === "error" && isOfTake(issue, take));
  const takes = armatures.flatMap((armature) => takesOfArmature(armature, report));
  return [...takes.filter((take) => !isAnothers(take)), still];
}

/** An action that the rig does not have, such as "rest pose", stands for the still pose. */
export function takeAt(takes: readonly Take[], place: Place): Take | undefined {
  const found = takes.filter((take) => isOfTake(place, take));
  const worst = found.toSorted((a, b) => (b.summary?.error ?? 0) - (a.summary?.error ?? 0)).at(0);
  return found.find(({ summary }) => place.clip !== undefined && summary?.clip === place.clip) ?? worst ?? takes.at(-1);
}

/** The frames of a take that are worth seeing first: its worst, then those of its causes and issues. */
export const notableFrames = (take: Take, report: Report): number[] => [
  ...new Set([take.summary?.worst_frame ?? take.frames[0], ...namedFrames(take, report)]),
];

/** The largest distance at a frame, if it was compared. A report rounds all but the worst. */
export function errorAt({ summary }: Take, frame: number): number | undefined {
  if (!summary || frame === summary.worst_frame) return summary?.error;
  const index = summary.frames.indexOf(frame);
  return index < 0 ? undefined : Math.min(summary.errors[index], summary.error);
}

/** The largest distance found in a take, or −1 if none is known. */
function errorOf({ action, summary }: Take, { issues }: Report): number {
  if (action !== undefined) return summary?.error ?? -1;
  const own = issues.filter((issue) => issue.action === undefined && DIFFERENCES.includes(issue.code));
  return own.reduce((worst, { error = -1 }) => Math.max(worst, error), -1);
}

export function worstFirst(takes: readonly Take[], report: Report): Take[] {
  const errors = new Map(takes.map((take) => [take, errorOf(take, report)]));
  return takes.toSorted((a, b) => (errors.get(b) ?? 0) - (errors.get(a) ?? 0));
}

/** The index of the frame nearest to `frame`, among rising frames. */
export function nearestIndex(frames: readonly number[], frame: number): number {
  const low = keyAtOrBefore(frames, frame);
  const high = Math.min(low + 1, frames.length - 1);
  return frame - frames[low] <= frames[high] - frame ? low : high;
}
