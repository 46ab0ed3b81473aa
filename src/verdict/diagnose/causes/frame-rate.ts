import { figure } from "../../../core/issues/wording.js";
import type { Motion } from "../../../core/model/motion.js";
import { clipFrameOf, type PairedClip } from "../../pairing/clips/clip-frames.js";
import type { CauseDetector, DetectorInput } from "../detector.js";
import type { ExportedFile } from "../export/exported-file.js";
import { type Mistake, saying } from "../mistakes/mistake.js";
import { type FrameMap, retimed, unlessPinning } from "../mistakes/retiming.js";
import type { Problem } from "../problem.js";

const RATES = [30, 24, 60, 25, 50, 30 / 1.001, 24 / 1.001, 48, 120, 15, 12];

/** The frame that stays where it is. */
const ANCHORS: ((motion: Motion) => number)[] = [() => 0, ({ firstFrame }) => firstFrame];

function atRate(problem: Problem, rate: number, speed: number, how: string, map: FrameMap): Mistake {
  const [shown, own] = [rate, problem.rig.fps].map((fps) => Number(fps.toFixed(3)));
  return {
    ...retimed(problem, map),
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

/** The speeds that a clip's length suggests, and the spacing of its keys if it has one for every frame. */
function speedsOf({ motion, clip, rate }: PairedClip, file: ExportedFile): number[] {
  const length = (clip.lastFrame - clip.firstFrame) / rate;
  const mostKeys =
    clip.kind === "clip" ? clip.tracks.reduce((most, { seconds }) => Math.max(most, seconds.length), 0) : 0;
  const frames = [motion.lastFrame - motion.firstFrame, ...(file.isSampled(motion) ? [mostKeys - 1] : [])];
  const speeds = frames.map((count) => Number((count / length).toPrecision(6)));
  return [...new Set(speeds)].filter((speed) => speed > 0 && speed < Infinity && Math.abs(speed - 1) > 1e-4);
}

/** The clip holds the whole action in another length of time. It starts with the action, or both count from zero. */
function fromClip(problem: Problem, file: ExportedFile, motion: Motion): Mistake[] {
  const paired = file.clipOf(motion);
  return (paired ? speedsOf(paired, file) : []).flatMap((speed) =>
    [true, false].map((startsTogether) =>
      atRate(problem, problem.rig.fps * speed, speed, "played", (frame, played) => {
        const own = file.clipOf(played);
        if (!own) return frame;
        const { clip, rate } = own;
        const inClip = Math.min(clip.lastFrame, Math.max(clip.firstFrame, clipFrameOf(own, frame)));
        return startsTogether
          ? played.firstFrame + ((inClip - clip.firstFrame) / rate) * speed
          : (inClip / rate) * speed;
      }),
    ),
  );
}

export const frameRate: CauseDetector = {
  code: "FRAME_RATE",
  propose(input) {
    const { problem, motions } = input;
    if (motions.length === 0) return [];
    return [...(problem.file ? fromClip(problem, problem.file, motions[0]) : []), ...atUsualRates(input)];
  },
};
