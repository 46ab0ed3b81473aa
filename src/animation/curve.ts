// Sampling an F-curve.
import type { Curve } from "../model/motion.js";
import { cycleFrame, cycleOffset } from "./cycles.js";
import { ease } from "./easing.js";
import { keyAtOrBefore } from "./search.js";

/** A segment is `time = t(x1 + t(x2 + t·x3))` from its key, and `value = y0 + t(y1 + t(y2 + t·y3))`, for t in 0…1. */
export const SEGMENT_SIZE = 7;
const VALUE = 3;

/** Blender gives a key's own value this close to it, in frames. */
const AT_KEY = 1e-4;

/** The t at which the segment has run for `elapsed` of its `span` frames: Newton's method, kept within a bracket. */
function solveTime(segments: Float64Array, at: number, elapsed: number, span: number): number {
  const x1 = segments[at];
  const x2 = segments[at + 1];
  const x3 = segments[at + 2];
  let low = 0;
  let high = 1;
  let t = elapsed / span;
  for (let step = 0; step < 60; step++) {
    const miss = t * (x1 + t * (x2 + t * x3)) - elapsed;
    if (Math.abs(miss) <= 1e-12 * span) break;
    if (miss > 0) high = t;
    else low = t;
    t -= miss / (x1 + t * (2 * x2 + 3 * t * x3));
    if (!(t > low && t < high)) t = (low + high) / 2;
  }
  return t;
}

export const keyValue = (curve: Curve, key: number): number => curve.segments[key * SEGMENT_SIZE + VALUE];

function sampleKeys(curve: Curve, frame: number): number {
  const { frames, segments } = curve;
  const last = frames.length - 1;
  if (frame <= frames[0]) return keyValue(curve, 0) + curve.slopeBefore * (frame - frames[0]);
  if (frame >= frames[last]) return keyValue(curve, last) + curve.slopeAfter * (frame - frames[last]);

  const key = keyAtOrBefore(frames, frame + AT_KEY);
  const elapsed = frame - frames[key];
  if (elapsed <= AT_KEY) return keyValue(curve, key);
  const span = frames[key + 1] - frames[key];
  const eased = curve.eased?.[key];
  if (eased) return keyValue(curve, key) + ease(eased, elapsed, span, keyValue(curve, key + 1) - keyValue(curve, key));

  const at = key * SEGMENT_SIZE;
  const t = solveTime(segments, at, elapsed, span);
  return segments[at + VALUE] + t * (segments[at + 4] + t * (segments[at + 5] + t * segments[at + 6]));
}

export function sampleCurve(curve: Curve, frame: number): number {
  const { cycles, frames } = curve;
  if (!cycles) return sampleKeys(curve, frame);
  const last = frames.length - 1;
  const folded = cycleFrame(cycles, frames[0], frames[last], frame);
  const rise = keyValue(curve, last) - keyValue(curve, 0);
  return sampleKeys(curve, folded) + rise * cycleOffset(cycles, frames[0], frames[last], frame, folded);
}
