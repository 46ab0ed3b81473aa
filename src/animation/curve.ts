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

/** Where a frame falls on a curve. Numbers pass between functions in here, as V8 would allocate for each one returned. */
const cursor = { frame: 0.5, key: 0, t: 0.5, before: 0.5, after: 0.5 };

/** Finds the t at which the segment reaches the cursor's frame: Newton's method, kept within a bracket. */
function solveTime({ frames, segments }: Curve, key: number): void {
  const elapsed = cursor.frame - frames[key];
  const span = frames[key + 1] - frames[key];
  const x1 = segments[key * SEGMENT_SIZE];
  const x2 = segments[key * SEGMENT_SIZE + 1];
  const x3 = segments[key * SEGMENT_SIZE + 2];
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
function seek(curve: Curve): void {
  const { frames } = curve;
  const { frame } = cursor;
  const last = frames.length - 1;
  const key = keyAtOrBefore(frames, frame + AT_KEY);
  cursor.key = frame <= frames[0] ? 0 : key;
  cursor.t = 0;
  cursor.before = frame < frames[0] ? frame - frames[0] : 0;
  cursor.after = frame > frames[last] ? frame - frames[last] : 0;
  if (key < last && frame - frames[key] > AT_KEY) solveTime(curve, key);
}

export const keyValue = (curve: Curve, key: number): number => curve.segments[key * SEGMENT_SIZE + VALUE];

/** The value at the cursor of a curve with no easing there. */
function cubicValue({ segments, slopeBefore, slopeAfter }: Curve): number {
  const { key, t, before, after } = cursor;
  const at = key * SEGMENT_SIZE + VALUE;
  const onKeys = segments[at] + t * (segments[at + 1] + t * (segments[at + 2] + t * segments[at + 3]));
  return onKeys + slopeBefore * before + slopeAfter * after;
}

function sampleKeys(curve: Curve, frame: number): number {
  cursor.frame = frame;
  seek(curve);
  const { key, t } = cursor;
  const eased = t > 0 ? curve.eased?.[key] : undefined;
  if (!eased) return cubicValue(curve);
  const { frames } = curve;
  const change = keyValue(curve, key + 1) - keyValue(curve, key);
  return keyValue(curve, key) + ease(eased, frame - frames[key], frames[key + 1] - frames[key], change);
}

export function sampleCurve(curve: Curve, frame: number): number {
  const { cycles, frames } = curve;
  if (!cycles) return sampleKeys(curve, frame);
  const last = frames.length - 1;
  const folded = cycleFrame(cycles, frames[0], frames[last], frame);
  const rise = keyValue(curve, last) - keyValue(curve, 0);
  return sampleKeys(curve, folded) + rise * cycleOffset(cycles, frames[0], frames[last], frame, folded);
}

const isPlain = ({ cycles, eased }: Curve): boolean => !cycles && !eased;

function haveSameTiming(a: Curve, b: Curve): boolean {
  if (!isPlain(a) || !isPlain(b) || a.frames.length !== b.frames.length) return false;
  for (let key = 0, at = 0; key < a.frames.length; key++, at += SEGMENT_SIZE) {
    if (a.frames[key] !== b.frames[key]) return false;
    for (let i = at; i < at + VALUE; i++) if (a.segments[i] !== b.segments[i]) return false;
  }
  return true;
}

/** Many curves, sampled together. Neighbours are mostly keyed at the same times, and then share one search. */
export class CurveSet {
  readonly #followsPrevious: Uint8Array;

  constructor(private readonly curves: readonly Curve[]) {
    this.#followsPrevious = Uint8Array.from(curves, (curve, i) =>
      Number(i > 0 && haveSameTiming(curves[i - 1], curve)),
    );
  }

  /** Writes each curve's value to its slot of `out`. */
  sample(out: Float64Array, slots: Int32Array, frame: number): void {
    const { curves } = this;
    const followsPrevious = this.#followsPrevious;
    for (let i = 0; i < curves.length; i++) {
      const curve = curves[i];
      if (followsPrevious[i] === 0) {
        if (!isPlain(curve)) {
          out[slots[i]] = sampleCurve(curve, frame);
          continue;
        }
        cursor.frame = frame;
        seek(curve);
      }
      out[slots[i]] = cubicValue(curve);
    }
  }
}
