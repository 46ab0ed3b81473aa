// Mistakes that play another frame than the one asked for.

import { createFrameState } from "../../../core/model/frame.js";
import type { Motion } from "../../../core/model/motion.js";
import { oncePer } from "../../../core/model/once-per.js";
import { Animator } from "../../../runtime/animation/animator.js";
import type { Problem } from "../problem.js";
import type { Stages } from "./mistake.js";

export type FrameMap = NonNullable<Stages["frame"]>;

const FRAMES_EXAMINED = 6;

/** Counts the different poses that a motion has at some frames. */
const poseCounterOf = oncePer(({ rig }: Problem) => {
  const state = createFrameState(rig);
  const animator = new Animator(rig, state);
  return (motion: Motion, frames: readonly number[]): number => {
    const fingerprints = frames.map((frame) => {
      animator.play({ motion, frame });
      return state.channels.reduce((sum, value, slot) => sum + Math.sqrt(slot + 2) * value, 0);
    });
    return new Set(fingerprints.map((sum) => sum.toFixed(5))).size;
  };
});

/** Whether most of the compared frames would show one pose, such as the first or the last. */
function pins(problem: Problem, map: FrameMap, motion: Motion): boolean {
  const frames = problem.framesOf(motion, FRAMES_EXAMINED);
  const played = frames.map((frame) => map(frame, motion));
  if (played.every((frame) => frame < motion.firstFrame || frame > motion.lastFrame)) return true;
  const countPoses = poseCounterOf(problem);
  const [before, after] = [countPoses(motion, frames), countPoses(motion, played)];
  return before > 1 && after < Math.max(2, before / 2);
}

/** A change of time that only pins a motion to one pose would fit any clip that stands still, so there it is not made. */
export function unlessPinning(problem: Problem, map: FrameMap): FrameMap {
  const isPinned = oncePer((motion: Motion) => pins(problem, map, motion));
  return (frame, motion) => (isPinned(motion) ? frame : map(frame, motion));
}
