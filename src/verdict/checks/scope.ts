// The poses that the checks and the target look at.
import type { VerifyOptions } from "../../../schemas/options.js";
import { listAt, sumOf } from "../../core/math/lists.js";
import type { Moment, Motion } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";

export interface Scope {
  readonly hasOwnPose: boolean;
  /** The frames to check of each motion. A motion that is listed has at least one. */
  readonly frames: ReadonlyMap<Motion, readonly number[]>;
  /** Whether there were too many frames, so that only some are listed. */
  readonly isThinned: boolean;
}

export function scopeOfMoments(moments: Iterable<Moment>): Scope {
  let hasOwnPose = false;
  const frames = new Map<Motion, number[]>();
  for (const { motion, frame = 0 } of moments) {
    hasOwnPose ||= !motion;
    if (motion) listAt(frames, motion).push(frame);
  }
  return { hasOwnPose, frames, isThinned: false };
}

export const namesFrames = ({ frame, frames }: Pick<VerifyOptions, "frame" | "frames">): boolean =>
  (frame ?? frames) !== undefined;

export function scopeOfFrames(motion: Motion | undefined, frames: readonly number[]): Scope {
  return { hasOwnPose: !motion, frames: new Map(motion && [[motion, frames]]), isThinned: false };
}

/** The whole frames and both ends of one motion, or of all and the rig's own pose, evenly thinned to about `most`. */
export function scopeOfMotions({ motions }: Rig, action: string | undefined, most: number): Scope {
  const chosen = [...motions.values()].filter(({ name }) => action === undefined || name === action);
  const total = sumOf(chosen, ({ firstFrame, lastFrame }) => lastFrame - firstFrame);
  const step = Math.max(1, Math.ceil(total / most));
  const framesOf = ({ firstFrame, lastFrame }: Motion): number[] => {
    const start = Math.floor(firstFrame);
    const length = Math.max(0, Math.ceil((lastFrame - start) / step) - 1) || 0;
    return [...new Set([firstFrame, ...Array.from({ length }, (_, i) => start + (i + 1) * step), lastFrame])];
  };
  const frames = new Map(chosen.map((motion) => [motion, framesOf(motion)]));
  return { hasOwnPose: action === undefined, frames, isThinned: step > 1 };
}

export function momentsIn({ hasOwnPose, frames }: Scope): Moment[] {
  const played = [...frames].flatMap(([motion, list]) => list.map((frame) => ({ motion, frame })));
  return hasOwnPose ? [{}, ...played] : played;
}
