// Which motions a bake plays, and at which frames.
import type { Limits } from "../../../schemas/limits.js";
import type { Moment, Motion } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { checkWork, framesOf, momentsOf } from "../../runtime/evaluate/moments.js";
import type { ClipPlan } from "./settings.js";

/** Frames nearer than this are one: a float32 time is seldom a whole frame exactly. */
const isSameFrame = (a: number, b: number): boolean => Math.abs(a - b) <= 1e-4 + 2e-7 * Math.abs(a);

function inOrder(frames: readonly number[]): number[] {
  const sorted = frames.toSorted((a, b) => a - b);
  let last = Number.NaN;
  return sorted.filter((frame) => {
    if (isSameFrame(frame, last)) return false;
    last = frame;
    return true;
  });
}

/** A clip is also played at its own keys, where it turns its corners. */
function keyFrames(motion: Motion, fps: number): number[] {
  const times = new Set<number>();
  for (const { seconds } of motion.kind === "clip" ? motion.tracks : []) for (const time of seconds) times.add(time);
  return Array.from(times, (time) => time * fps).filter((frame) => !isSameFrame(frame, Math.round(frame)));
}

/** Without `frames`: each whole frame, and both ends. */
export function planClip(rig: Rig, motion: Motion, frames: readonly number[] | undefined, limits: Limits): ClipPlan {
  const keepsKeys = motion.kind === "clip" && !motion.blend && !frames;
  const played = frames ?? [...framesOf(motion, limits), ...(keepsKeys ? keyFrames(motion, rig.fps) : [])];
  return { motion, moments: momentsOf(motion, inOrder(played)), shift: 0, keepsKeys };
}

/** Makes the takes one by one, and refuses as soon as together they are past the limits. */
export function planClips(
  rig: Rig,
  motions: readonly Motion[],
  limits: Limits,
  make = (motion: Motion): ClipPlan => planClip(rig, motion, undefined, limits),
): ClipPlan[] {
  let poses = 0;
  const plans = motions.map((motion) => {
    const plan = make(motion);
    poses += plan.moments.length;
    if (poses > limits.frames) checkWork(rig, poses, poses, limits);
    return plan;
  });
  checkWork(rig, poses, poses, limits);
  return plans;
}

const SAMPLED_FRAMES = 12;

/** A few whole frames of each motion, evenly spread: enough to measure an edit that leaves the keys alone. */
export function planSampledClips(rig: Rig, limits: Limits): ClipPlan[] {
  return planClips(rig, [...rig.motions.values()], limits, (motion) => {
    const step = (motion.lastFrame - motion.firstFrame) / (SAMPLED_FRAMES - 1);
    const frames = Array.from({ length: SAMPLED_FRAMES }, (_, index) => Math.round(motion.firstFrame + step * index));
    return planClip(rig, motion, frames, limits);
  });
}

/** The document's own pose comes first, if it counts. */
export const momentsOfPlans = (plans: readonly ClipPlan[], withPose: boolean): Moment[] => [
  ...(withPose ? [{}] : []),
  ...plans.flatMap((plan) => plan.moments),
];

/** Up to `most` of the items, evenly spread. */
export function spread<Item>(items: readonly Item[], most: number): Item[] {
  const count = Math.min(items.length, most);
  return Array.from({ length: count }, (_, index) => items[Math.floor((index * items.length) / count)]);
}
