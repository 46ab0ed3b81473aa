// Which frames of an action and its clip to compare, and what either has beyond the other's ends.

import { leastBy } from "../../../core/math/lists.js";
import type { Motion } from "../../../core/model/motion.js";
import type { MomentPair } from "../joints/joint-axes.js";
import { spread, spreadFrames } from "../spread.js";
import { type ClipFit, type FitSettings, playedMotion, type ScoredFit } from "./fit-clip.js";
import { largestDistance } from "./markers.js";

/** Frames of the action, and how far the two sides are apart in them at most. */
export interface Overhang {
  readonly first: number;
  readonly last: number;
  readonly worstFrame: number;
  readonly error: number;
}

export interface PairedClip {
  /** What the source plays: its action with any that were merged into the clip, over the frames to compare. */
  readonly motion: Motion;
  /** The source's actions that the clip holds whole. The first is the one that it is of. */
  readonly actions: readonly Motion[];
  readonly clip: Motion;
  /** The file's clips that `clip` is made of, and whether none of them alone plays the whole action. */
  readonly parts?: readonly Motion[];
  readonly isSplit?: boolean;
  /** The clip's frame is the action's times `rate`, plus `offset`. */
  readonly rate: number;
  readonly offset: number;
  readonly frames: readonly number[];
  /** Set if its name did not say which action it is of. */
  readonly isRenamed?: boolean;
  /** Frames in which the action moves on, and the clip has ended or not begun. They are not in `frames`. */
  readonly lost?: Overhang;
  /**
   * Frames of the clip after the action's end, or moving ones before its start. The `error` is 0 if the clip only holds
   * still there, or plays as Blender does.
   */
  readonly extra?: Overhang;
}

export const clipFrameOf = ({ rate, offset }: Pick<PairedClip, "rate" | "offset">, frame: number): number =>
  frame * rate + offset;

/** A frame of the action, on both sides. */
export const momentsAt = (paired: Omit<PairedClip, "frames">, frame: number): MomentPair => [
  { motion: paired.motion, frame },
  { motion: paired.clip, frame: clipFrameOf(paired, frame) },
];

/** Times are float32, so frames that are this near are the same. */
const SAME_FRAME = 2e-3;
const FRAMES_MEASURED = 40;

function overhangOf(frames: readonly number[], errorAt: (frame: number) => number): Overhang {
  const measured = spread(frames, FRAMES_MEASURED).map((frame) => ({ worstFrame: frame, error: errorAt(frame) }));
  return { first: frames[0], last: frames[frames.length - 1], ...leastBy(measured, ({ error }) => -error) };
}

/** An exporter samples whole frames, or whole steps from a first key that lies between two. */
function sampledFrames(motion: Motion, frames: readonly number[], start: number): readonly number[] {
  const { firstFrame, lastFrame } = motion;
  if (motion.kind === "clip" || frames.every(Number.isInteger)) return frames;
  if (!Number.isInteger(firstFrame) && Math.abs(firstFrame - start) < SAME_FRAME)
    return spreadFrames(firstFrame, lastFrame, frames.length);
  const whole = frames.filter(Number.isInteger);
  return whole.length > 0 ? whole : frames;
}

export interface FrameChoice {
  /** The frames to compare of a motion. It refuses too many. */
  readonly framesOf: (motion: Motion) => readonly number[];
  /** Whether the user named the frames, which are then compared as they are. */
  readonly isNamed: boolean;
}

/** The first motion's frames, and those of the merged ones as far as the clip goes. */
function rangeOf({ motions }: ClipFit, [start, end]: readonly number[], { actions }: FitSettings): number[] {
  const own = motions.find((motion) => !actions.isCombination(motion)) ?? motions[0];
  let [first, last] = actions.rangeOf(own);
  for (const [from, to] of motions.filter((motion) => motion !== own).map((motion) => actions.rangeOf(motion))) {
    first = Math.min(first, Math.max(from, Math.ceil(start - SAME_FRAME)));
    last = Math.max(last, Math.min(to, Math.floor(end + SAME_FRAME)));
  }
  return [first, last];
}

export function pairedClipOf(clip: Motion, fit: ScoredFit, choice: FrameChoice, settings: FitSettings): PairedClip {
  const { actions, markers, rate, tolerance } = settings;
  const { offset } = fit;
  const span = [clip.firstFrame, clip.lastFrame].map((frame) => (frame - offset) / rate);
  const [start, end] = span;
  const [firstFrame, lastFrame] = rangeOf(fit, span, settings);
  const own = fit.motions.find((each) => !actions.isCombination(each)) ?? fit.motions[0];
  const motion: Motion = { ...playedMotion(fit), name: own.name, firstFrame, lastFrame };
  const isHeld = (action: Motion): boolean => {
    const [first, last] = actions.rangeOf(action);
    return actions.entryOf(own)?.kind === "NLA" || (first > firstFrame - 1 && last < lastFrame + 1);
  };
  const held = [...new Set([own, ...fit.motions.flatMap((each) => actions.partsOf(each)).filter(isHeld)])];
  const paired = { motion, actions: held, clip, rate, offset };
  if (choice.isNamed) return { ...paired, frames: choice.framesOf(motion) };

  const ours = (frame: number): Float64Array => markers.source.at({ motion, frame });
  const theirs = (frame: number): Float64Array => markers.exported.at(momentsAt(paired, frame)[1]);
  const frames = sampledFrames(motion, choice.framesOf(motion), start);
  const isInClip = (frame: number): boolean => frame > start - SAME_FRAME && frame < end + SAME_FRAME;
  const [inside, outside] = [frames.filter(isInClip), frames.filter((frame) => !isInClip(frame))];
  const errorAt = (frame: number): number => largestDistance(ours(frame), theirs(frame));
  // A clip at another speed is also of another length. That is left for the comparison to find, and to explain.
  const standsOut = ({ error }: Overhang): boolean =>
    error > tolerance && inside.length > 0 && overhangOf(inside, errorAt).error < error / 4;

  const lost = outside.length > 0 ? overhangOf(outside, errorAt) : undefined;
  if (lost && standsOut(lost)) return { ...paired, frames: inside, lost };
  /** The clip's frames from `from` to `to`, which lie beyond the action's frame `edge`. */
  const extraOf = (from: number, to: number, edge: number): Overhang[] => {
    if (to < from) return [];
    const atEdge = theirs(edge);
    const beyond = spreadFrames(from, to, FRAMES_MEASURED);
    const extra = overhangOf(beyond, (frame) => Math.min(errorAt(frame), largestDistance(theirs(frame), atEdge)));
    // A loop may get one more frame to close it. With a given offset, the clip may hold several actions in a row.
    const moves = beyond.length > 1 && settings.offset === undefined && standsOut(extra);
    return [moves ? extra : { ...extra, error: 0 }];
  };
  const [first, last] = [Math.floor(firstFrame), Math.ceil(lastFrame)];
  const before = extraOf(Math.ceil(start - SAME_FRAME), first - 1, first).filter(({ error }) => error > 0);
  return { ...paired, frames, extra: [...before, ...extraOf(last + 1, Math.floor(end + SAME_FRAME), last)].at(0) };
}
