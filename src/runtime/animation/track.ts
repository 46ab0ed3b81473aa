// An engine's tracks, played as glTF specifies.

import { FLOAT32_EPSILON } from "../../core/math/numbers.js";
import type { Track } from "../../core/model/motion.js";
import { keyAtOrBefore } from "./search.js";

function copyKey(channels: Float64Array, { slot, size, values, interpolation }: Track, key: number): void {
  const at = interpolation === "CUBICSPLINE" ? (3 * key + 1) * size : key * size;
  for (let i = 0; i < size; i++) channels[slot + i] = values[at + i];
}

/** Straight for vectors. For quaternions, at constant speed along the shorter arc. */
function blendKeys(channels: Float64Array, { slot, size, values }: Track, key: number, t: number): void {
  const from = key * size;
  const to = from + size;
  let ofFrom = 1 - t;
  let ofTo = t;
  if (size === 4) {
    // Files round their quaternions, so both are normalised.
    let cosine = 0;
    let fromLength = 0;
    let toLength = 0;
    for (let i = 0; i < 4; i++) {
      cosine += values[from + i] * values[to + i];
      fromLength += values[from + i] * values[from + i];
      toLength += values[to + i] * values[to + i];
    }
    fromLength = Math.sqrt(fromLength);
    toLength = Math.sqrt(toLength);
    cosine /= fromLength * toLength;
    if (Math.abs(cosine) < 1 - 1e-10) {
      const angle = Math.acos(Math.abs(cosine));
      ofFrom = Math.sin(ofFrom * angle) / Math.sin(angle);
      ofTo = Math.sin(ofTo * angle) / Math.sin(angle);
    }
    ofFrom /= fromLength;
    ofTo /= cosine < 0 ? -toLength : toLength;
  }
  for (let i = 0; i < size; i++) channels[slot + i] = ofFrom * values[from + i] + ofTo * values[to + i];
}

/** Hermite. A key holds its in-tangent, its value and its out-tangent; tangents are per second. */
function splineKeys(channels: Float64Array, { slot, size, values, seconds }: Track, key: number, t: number): void {
  const span = seconds[key + 1] - seconds[key];
  const ofTo = t * t * (3 - 2 * t);
  const ofLeaving = span * t * (1 - t) * (1 - t);
  const ofArriving = span * t * t * (t - 1);
  for (let i = 0; i < size; i++) {
    const at = (3 * key + 1) * size + i;
    channels[slot + i] =
      (1 - ofTo) * values[at] +
      ofLeaving * values[at + size] +
      ofArriving * values[at + 2 * size] +
      ofTo * values[at + 3 * size];
  }
}

/** Writes the track's value into its channels. Outside its keys, the nearest holds. */
export function sampleTrack(channels: Float64Array, track: Track, time: number): void {
  const { seconds, interpolation } = track;
  // Key times are mostly float32, so a step's own frame can fall just short of its key.
  const reach = interpolation === "STEP" ? time + Math.abs(time) * FLOAT32_EPSILON : time;
  const key = keyAtOrBefore(seconds, reach);
  if (interpolation === "STEP" || time <= seconds[key] || key === seconds.length - 1) {
    copyKey(channels, track, key);
    return;
  }
  const t = (time - seconds[key]) / (seconds[key + 1] - seconds[key]);
  if (interpolation === "LINEAR") blendKeys(channels, track, key, t);
  else splineKeys(channels, track, key, t);
}

/** Whether every key holds the first one's value, but for rounding. */
export const isConstantTrack = ({ values, size }: Track): boolean =>
  values.every((value, at) => Math.abs(value - values[at % size]) <= 1e-4 * (1 + Math.abs(value)));
