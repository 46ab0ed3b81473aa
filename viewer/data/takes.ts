// What the timeline can play: each action or clip, and the pose that the document itself holds.
import type { RigDocument } from "../../schemas/document.js";
import type { ActionSummary, Report } from "../../schemas/report.js";
import type { Issue } from "../../src/issues/issue-list.js";
import { EMPTY_MODEL } from "./model.js";

export interface Take {
  /** Absent for the document's own pose. */
  readonly action?: string;
  /** The frames that can be shown, rising. */
  readonly frames: readonly number[];
  readonly summary?: ActionSummary;
}

/** A longer action is shown at wider steps, beside the frames that the report names. */
const MOST_STEPS = 10_000;

function framesSpanning(keys: readonly number[]): number[] {
  if (keys.length === 0) return [1];
  const first = keys.reduce((a, b) => Math.min(a, b));
  const last = keys.reduce((a, b) => Math.max(a, b));
  const step = Math.max(1, Math.ceil((last - first) / MOST_STEPS));
  const count = Math.max(0, Math.ceil((last - Math.floor(first)) / step) - 1);
  return [first, ...Array.from({ length: count }, (_, index) => Math.floor(first) + (index + 1) * step), last];
}

/** A time in float32 seconds misses its whole frame by a little. */
const frameAt = (seconds: number, fps: number): number => Number((seconds * fps).toFixed(3));

function keyedFrames({ actions = [], clips = [], fps = EMPTY_MODEL.fps }: RigDocument): Map<string, number[]> {
  const keyed = new Map<string, number[]>();
  for (const { name, fcurves } of actions) {
    keyed.set(
      name,
      fcurves.flatMap((curve) => curve.keyframe_points.map(({ co }) => co[0])),
    );
  }
  for (const { name, tracks } of clips) {
    const ends = tracks.flatMap(({ times }) => (times.length > 0 ? [times[0], times[times.length - 1]] : []));
    keyed.set(name, ends.length > 0 ? ends.map((seconds) => frameAt(seconds, fps)) : [0]);
  }
  return keyed;
}

const framesNamed = (issues: readonly Issue[], action: string): number[] =>
  issues.flatMap((issue) => (issue.action === action && issue.frame !== undefined ? issue.frame : []));

export function takesOf(document: RigDocument, report: Report): Take[] {
  const summaries = new Map(report.actions?.map((summary) => [summary.name, summary]));
  const takes = [...keyedFrames(document)].map(([action, keys]): Take => {
    const summary = summaries.get(action);
    const frames = [...framesSpanning(keys), ...(summary?.frames ?? []), ...framesNamed(report.issues, action)];
    return { action, summary, frames: [...new Set(frames)].sort((a, b) => a - b) };
  });
  return [...takes, { frames: [0] }];
}

/** The frames of a take that are worth seeing first: its worst, then those of its issues. */
export function notableFrames({ action, summary, frames }: Take, { issues }: Report): number[] {
  const named = action === undefined ? [] : framesNamed(issues, action);
  return [...new Set([summary?.worst_frame ?? frames[0], ...named])];
}

/** The largest distance found in a take, or −1 if none is known. */
function errorOf({ action, summary }: Take, { issues }: Report): number {
  if (action !== undefined) return summary?.error ?? -1;
  const own = issues.filter((issue) => issue.action === undefined && issue.code.endsWith("_MISMATCH"));
  return own.reduce((worst, { error = -1 }) => Math.max(worst, error), -1);
}

export function worstFirst(takes: readonly Take[], report: Report): Take[] {
  const errors = new Map(takes.map((take) => [take, errorOf(take, report)]));
  return takes.toSorted((a, b) => (errors.get(b) ?? 0) - (errors.get(a) ?? 0));
}

/** The index of the frame nearest to `frame`, among rising frames. */
export function nearestIndex(frames: readonly number[], frame: number): number {
  let [low, high] = [0, frames.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (frames[middle] <= frame) low = middle;
    else high = middle;
  }
  return frame - frames[low] <= frames[high] - frame ? low : high;
}
