import { figure } from "../../../core/issues/wording.js";
import type { Motion } from "../../../core/model/motion.js";
import type { CauseDetector, DetectorInput } from "../detector.js";
import { type Mistake, saying } from "../mistakes/mistake.js";
import { type FrameMap, unlessPinning } from "../mistakes/retiming.js";
import type { Problem } from "../problem.js";

const RATES = [30, 24, 60, 25, 50, 30 / 1.001, 24 / 1.001, 48, 120, 15, 12];

/** The frame that stays where it is. */
const ANCHORS: ((motion: Motion) => number)[] = [() => 0, ({ firstFrame }) => firstFrame];

function atRate(problem: Problem, rate: number, speed: number, how: string, map: FrameMap): Mistake {
  const [shown, own] = [rate, problem.rig.fps].map((fps) => Number(fps.toFixed(3)));
  return {
    frame: map,
    describe: saying(
      `The motion runs at ${figure(speed)} times its speed, as if ${how} at ${shown} frames a second and not ${own}.`,
      { fps: shown, speed },
    ),
  };
}

/** The usual frame rates, of which the likeliest are kept. */
function atUsualRates({ problem, estimate }: DetectorInput): Mistake[] {
  const { fps } = problem.rig;
  const forms = RATES.filter((rate) => Math.abs(rate - fps) > 1e-3).flatMap((rate) =>
    ANCHORS.flatMap((anchor) => {
      const form = (speed: number, how: string): Mistake => {
        const map: FrameMap = (frame, motion) => anchor(motion) + (frame - anchor(motion)) * speed;
        return atRate(problem, rate, speed, how, unlessPinning(problem, map));
      };
      return [form(rate / fps, "played"), form(fps / rate, "sampled")];
    }),
  );
  const [usual, others] = [forms.slice(0, 4), forms.slice(4)];
  const likeliest = others.map((form) => ({ form, misfit: estimate(form) })).sort((a, b) => a.misfit - b.misfit);
  return [...usual, ...likeliest.slice(0, 2).map(({ form }) => ({ ...form, rare: true }))];
}

export const frameRate: CauseDetector = {
  code: "FRAME_RATE",
  propose: (input) => (input.motions.length > 0 ? atUsualRates(input) : []),
};
