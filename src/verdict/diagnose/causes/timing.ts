// Mistakes that play another frame than the one asked for.
import { counted, figure } from "../../../core/issues/wording.js";
import { createFrameState } from "../../../core/model/frame.js";
import type { Motion } from "../../../core/model/motion.js";
import { oncePer } from "../../../core/model/once-per.js";
import type { Rig } from "../../../core/model/rig.js";
import { Animator } from "../../../runtime/animation/animator.js";
import { type Describe, saying } from "../fault.js";
import { posesOf } from "../mismatch.js";
import { type Mistake, rare } from "../mistakes/mistake.js";
import { type DetectorInput, type Detectors, likeliest } from "../search/detector.js";
import { fingerprint } from "./bone-order.js";

const FRAMES_EXAMINED = 6;
const RATES = [30, 24, 60, 25, 50, 30 / 1.001, 24 / 1.001, 48, 120, 15, 12];
const NEAR_SHIFTS = [0, 1, -1, 2, -2, 3, -3, 5, -5];
const HALVINGS = 10;

/** Counts the different poses that a motion has at some frames. */
const poseCounterOf = oncePer((rig: Rig) => {
  const state = createFrameState(rig);
  const animator = new Animator(rig, state);
  const printAt = (motion: Motion, frame: number): string => {
    animator.play({ motion, frame });
    return fingerprint(state.channels).toFixed(5);
  };
  return (motion: Motion, frames: readonly number[]) => new Set(frames.map((frame) => printAt(motion, frame))).size;
});

/** A change of time that shows one pose on most frames would fit any clip that stands still, so there it is not made. */
function retimed({ rig, mismatch }: DetectorInput, map: NonNullable<Mistake["frame"]>, describe: Describe): Mistake {
  const freezes = oncePer((motion: Motion): boolean => {
    const frames = posesOf(mismatch, motion, FRAMES_EXAMINED).map((pose) => mismatch.moments[pose].frame ?? 0);
    const played = frames.map((frame) => map(frame, motion));
    if (played.every((frame) => frame < motion.firstFrame || frame > motion.lastFrame)) return true;
    const [before, after] = [frames, played].map((each) => poseCounterOf(rig)(motion, each));
    return before > 1 && after < Math.max(2, before / 2);
  });
  return { frame: (frame, motion) => (freezes(motion) ? frame : map(frame, motion)), describe };
}

/** The usual frame rates, about frame 0 or the action's first. Of all but the commonest, the likeliest are kept. */
function atOtherRates(input: DetectorInput): Mistake[] {
  const { fps } = input.rig;
  const forms = RATES.filter((rate) => Math.abs(rate - fps) > 1e-3).flatMap((rate) =>
    [false, true].flatMap((isFromStart) =>
      Object.entries({ played: rate / fps, sampled: fps / rate }).map(([how, speed]) => {
        const [shown, own] = [rate, fps].map((each) => Number(each.toFixed(3)));
        const message = `The motion runs at ${figure(speed)} times its speed, as if ${how} at ${shown} frames a second and not ${own}.`;
        const map = (frame: number, { firstFrame }: Motion) =>
          frame * speed + (isFromStart ? firstFrame * (1 - speed) : 0);
        return retimed(input, map, saying(message, { fps: shown, speed }));
      }),
    ),
  );
  return [...forms.slice(0, 4), ...likeliest(input, forms.slice(4), 2)];
}

function shifted(input: DetectorInput, frames: number): Mistake {
  const when = `${counted(Math.abs(frames), "frame")} ${frames > 0 ? "early" : "late"}`;
  const message = `The motion runs ${when}: frame f has the pose of frame f ${frames > 0 ? "+" : "−"} ${Math.abs(frames)}.`;
  const details = { frames, time_offset: Number((-frames / input.rig.fps).toPrecision(7)) };
  return retimed(input, (frame) => frame + frames, saying(message, details));
}

/** Sweeps shifts up to the motion's length, then closes in on the best by halving the step. */
function bestShift(input: DetectorInput, { firstFrame, lastFrame }: Motion): number {
  const stride = (lastFrame - firstFrame) / 6;
  let [best, least] = [0, Infinity];
  const consider = (shift: number): void => {
    const misfit = input.estimate(shifted(input, shift));
    if (misfit < least) [best, least] = [shift, misfit];
  };
  new Set([...NEAR_SHIFTS, ...Array.from({ length: 11 }, (_, i) => Math.round((i - 5) * stride))]).forEach(consider);
  const first = 2 ** Math.ceil(Math.log2(Math.max(1, Math.min(stride, Math.abs(best)) / 2)));
  // A shift of less than an eighth of a frame is not worth naming.
  for (let step = first; step >= (best === 0 ? 1 / 8 : 2 ** -HALVINGS); step /= 2)
    [best + step, best - step].forEach(consider);
  return best;
}

function atOtherOffsets(input: DetectorInput): Mistake[] {
  const { motions, references, rig } = input;
  const [{ firstFrame }, best] = [motions[0], bestShift(input, motions[0])];
  // With fewer poses, some fraction of a frame would fit too much.
  const fitted = Number(best.toFixed(references.length >= 3 ? 2 : 0));
  const shifts = new Set([1, -1, firstFrame, -firstFrame, Math.round(best), fitted].filter((shift) => shift !== 0));
  const startingAt = (start: number): Mistake => {
    const describe = saying(`Each action was moved so that it starts at frame ${start}.`, { start });
    return retimed(input, (frame, motion) => frame + motion.firstFrame - start, describe);
  };
  const starts = [...rig.motions.values()].some((motion) => motion.firstFrame !== firstFrame) ? [0, 1] : [];
  return [...[...shifts].map((shift) => rare(shifted(input, shift), Math.abs(shift) !== 1)), ...starts.map(startingAt)];
}

export const TIMING: Detectors = {
  FRAME_RATE: (input) => (input.motions.length > 0 ? atOtherRates(input) : []),
  FRAME_OFFSET: (input) => (input.motions.length > 0 ? atOtherOffsets(input) : []),
};
