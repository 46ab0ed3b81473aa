import { counted } from "../../../core/issues/wording.js";
import type { Motion } from "../../../core/model/motion.js";
import type { CauseDetector, DetectorInput } from "../detector.js";
import type { Mistake } from "../mistakes/mistake.js";
import { unlessPinning } from "../mistakes/retiming.js";
import type { Problem } from "../problem.js";

const NEAR = [1, -1, 2, -2, 3, -3, 5, -5];
const SWEEP = 12;
const HALVINGS = 10;

function shifted(problem: Problem, frames: number, rare = false): Mistake {
  const when = `${counted(Math.abs(frames), "frame")} ${frames > 0 ? "early" : "late"}`;
  const seconds = Number((-frames / problem.rig.fps).toPrecision(7));
  const message = `The motion runs ${when}: frame f has the pose of frame f ${frames > 0 ? "+" : "−"} ${Math.abs(frames)}.`;
  return {
    rare,
    frame: unlessPinning(problem, (frame) => frame + frames),
    describe: () => ({ message, details: { frames, time_offset: seconds } }),
  };
}

const startingAt = (problem: Problem, start: number): Mistake => ({
  frame: unlessPinning(problem, (frame, { firstFrame }) => frame + firstFrame - start),
  describe: () => ({ message: `Each action was moved so that it starts at frame ${start}.`, details: { start } }),
});

/** Sweeps shifts up to the motion's length, then closes in on the best by halving the step. */
function bestShift({ estimate, problem }: DetectorInput, { firstFrame, lastFrame }: Motion): number {
  const stride = (lastFrame - firstFrame) / (SWEEP / 2);
  const sweep = Array.from({ length: SWEEP - 1 }, (_, i) => Math.round((i + 1 - SWEEP / 2) * stride));
  let best = { shift: 0, misfit: Infinity };
  const consider = (shift: number): void => {
    const misfit = estimate(shifted(problem, shift));
    if (misfit < best.misfit) best = { shift, misfit };
  };
  for (const shift of new Set([0, ...NEAR, ...sweep])) consider(shift);
  const first = 2 ** Math.ceil(Math.log2(Math.max(1, Math.min(stride, Math.abs(best.shift)) / 2)));
  for (let step = first; step >= 2 ** -HALVINGS; step /= 2) {
    const { shift } = best;
    consider(shift + step);
    consider(shift - step);
    // A shift of less than an eighth of a frame is not worth naming.
    if (step <= 1 / 8 && best.shift === 0) break;
  }
  return best.shift;
}

export const frameOffset: CauseDetector = {
  code: "FRAME_OFFSET",
  propose(input) {
    const { motions, references, rig, problem } = input;
    if (motions.length === 0) return [];
    const { firstFrame } = motions[0];
    const best = bestShift(input, motions[0]);
    // With fewer poses, some fraction of a frame would fit too much.
    const fitted = Number(best.toFixed(references.length >= 3 ? 2 : 0));
    const usual = new Set([1, -1, firstFrame, -firstFrame, Math.round(best), fitted].filter((shift) => shift !== 0));
    const startsDiffer = [...rig.motions.values()].some((motion) => motion.firstFrame !== firstFrame);
    return [
      ...[...usual].map((shift) => shifted(problem, shift, Math.abs(shift) !== 1)),
      ...(startsDiffer ? [0, 1].map((start) => startingAt(problem, start)) : []),
    ];
  },
};
