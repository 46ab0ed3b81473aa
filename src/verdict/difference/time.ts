// The layer of time: whether a clip holds its action at another speed, or shifted.
import type { Moment } from "../../core/model/motion.js";
import { clipFrameOf, type PairedClip } from "../pairing/clips/clip-frames.js";
import { largestDistance, markerDistance } from "../pairing/clips/markers.js";
import type { Pairing } from "../pairing/pairing.js";
import { spreadFrames } from "../pairing/spread.js";

/** Where the clip really has each frame of its action: at the frame times `rate`, plus `offset`. */
export interface Retiming extends Pick<PairedClip, "rate" | "offset"> {
  /** The largest error on a few frames, as the clip is played and as it is retimed. */
  readonly errorBefore: number;
  readonly errorAfter: number;
}

const FRAMES_TRIED = 9;
const SHIFTS = [1, -1, 2, -2, 3, -3, 4, -4, 5, -5];
/** Another timing is believed only if it leaves at most this share of the error. */
const MOST_LEFT = 0.1;

export const holdsFrame = ({ clip }: PairedClip, clipFrame: number): boolean =>
  clipFrame > clip.firstFrame - 2e-3 && clipFrame < clip.lastFrame + 2e-3;

/** The timings that the clip's length and its number of keys suggest, then shifts by whole frames. */
function timingsOf({ motion, clip, rate, offset }: PairedClip): Pick<Retiming, "rate" | "offset">[] {
  const keys = clip.kind === "clip" ? clip.tracks.reduce((most, { seconds }) => Math.max(most, seconds.length), 0) : 0;
  const rates = [motion.lastFrame - motion.firstFrame, keys - 1]
    .map((frames) => (clip.lastFrame - clip.firstFrame) / frames)
    .filter((other) => other > 0 && other < Infinity && Math.abs(other / rate - 1) > 1e-4);
  const fromStart = (each: number) => ({ rate: each, offset: clip.firstFrame - each * motion.firstFrame });
  return [
    ...rates.flatMap((each) => [fromStart(each), { rate: each, offset: 0 }]),
    fromStart(rate),
    ...SHIFTS.map((shift) => ({ rate, offset: offset - shift * rate })),
  ];
}

export function retimingOf({ markers, tolerances }: Pairing, paired: PairedClip): Retiming | undefined {
  const { motion, clip } = paired;
  const frames = spreadFrames(Math.ceil(motion.firstFrame), motion.lastFrame, FRAMES_TRIED);
  const wanted = frames.map((frame) => markers.source.at({ motion, frame }));
  const playedBy = (timing: Pick<Retiming, "rate" | "offset">, at: number): Float64Array =>
    markers.exported.at({ motion: clip, frame: clipFrameOf(timing, frames[at]) } as Moment);
  const played = frames.map((_, at) => playedBy(paired, at));
  const errorBefore = Math.max(0, ...played.map((points, at) => largestDistance(points, wanted[at])));
  let [best, leastLeft]: [Retiming | undefined, number] = [undefined, MOST_LEFT];
  for (const timing of errorBefore > tolerances.tolerance ? timingsOf(paired) : []) {
    const held = [...frames.keys()].filter((at) => holdsFrame(paired, clipFrameOf(timing, frames[at])));
    if (held.length < Math.max(2, 0.7 * frames.length)) continue;
    let [before, after, errorAfter] = [0, 0, 0];
    for (const at of held) {
      const points = playedBy(timing, at);
      for (let marker = 0; 3 * marker < points.length; marker++) {
        // A marker that stands still says nothing about time, however wrong it is.
        if (markerDistance(points, played[at], marker) <= tolerances.tolerance / 10) continue;
        before += markerDistance(played[at], wanted[at], marker);
        after += markerDistance(points, wanted[at], marker);
      }
      errorAfter = Math.max(errorAfter, largestDistance(points, wanted[at]));
    }
    if (after < leastLeft * before) [best, leastLeft] = [{ ...timing, errorBefore, errorAfter }, after / before / 2];
  }
  return best;
}
