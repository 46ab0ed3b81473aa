// Sampling an F-curve.
import type { Curve } from "../../core/model/motion.js";
import { oncePer } from "../../core/model/once-per.js";
import { cycleFrame, cycleOffset } from "./cycles.js";
import { ease } from "./easing.js";
import { keyAtOrBefore } from "./search.js";
import { isEased, SEGMENT_SIZE, segmentsSize, TIME_SIZE, writeSegments } from "./segments.js";

/** Blender gives a key's own value this close to it, in frames. */
const AT_KEY = 1e-4;

/** Where a frame falls on a curve. Numbers pass between functions in here, as V8 would allocate for each one returned. */
export const cursor = { frame: 0.5, segment: 0, t: 0.5 };

/** Finds the t at which the segment reaches the cursor's frame: Newton's method, kept within a bracket. */
function solveTime(frames: Float64Array, segments: Float64Array, key: number): void {
  const elapsed = cursor.frame - frames[key];
  const span = frames[key + 1] - frames[key];
  const at = SEGMENT_SIZE * (key + 1);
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
  cursor.t = t;
}

/** Moves the cursor to its `frame`. */
export function seek(frames: Float64Array, segments: Float64Array): void {
  const { frame } = cursor;
  const key = frame <= frames[0] ? -1 : keyAtOrBefore(frames, frame + AT_KEY);
  cursor.segment = key + 1;
  if (key < 0) cursor.t = frame - frames[0];
  else if (key === frames.length - 1) cursor.t = Math.max(0, frame - frames[key]);
  else if (frame - frames[key] > AT_KEY) solveTime(frames, segments, key);
  else cursor.t = 0;
}

export const keyValue = (curve: Curve, key: number): number => curve.keys.value(key);

/** For the curves that are sampled alone. */
const segmentsOf = oncePer((curve: Curve) => {
  const segments = new Float64Array(segmentsSize(curve));
  writeSegments(segments, curve);
  return segments;
});

function sampleKeys(curve: Curve, frame: number): number {
  const { frames, keys } = curve;
  const segments = segmentsOf(curve);
  cursor.frame = frame;
  seek(frames, segments);
  const { segment, t } = cursor;
  const key = segment - 1;
  if (t > 0 && segment < frames.length && isEased(keys.style(key))) {
    const change = keys.value(key + 1) - keys.value(key);
    return keys.value(key) + ease(keys.style(key), frame - frames[key], frames[key + 1] - frames[key], change);
  }
  const at = SEGMENT_SIZE * segment + TIME_SIZE;
  return segments[at] + t * (segments[at + 1] + t * (segments[at + 2] + t * segments[at + 3]));
}

export function sampleCurve(curve: Curve, frame: number): number {
  const { cycles, frames } = curve;
  const last = frames.length - 1;
  if (!cycles) return sampleKeys(curve, frame);
  const folded = cycleFrame(cycles, frames[0], frames[last], frame);
  const rise = keyValue(curve, last) - keyValue(curve, 0);
  return sampleKeys(curve, folded) + rise * cycleOffset(cycles, frames[0], frames[last], frame, folded);
}
