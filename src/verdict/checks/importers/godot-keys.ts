// The keys that Godot makes of a track: it samples them anew at a fixed rate, and then its optimiser thins them.
import { vec3 } from "gl-matrix";
import type { Track } from "../../../core/model/motion.js";
import { sampleTrack } from "../../../runtime/animation/track.js";

/** Morph tracks keep their keys, unless they are splines. */
export function resampled(track: Track, seconds: Float64Array): Track {
  const { size, interpolation } = track;
  if (size === 1 && interpolation !== "CUBICSPLINE") return track;
  const values = new Float64Array(size * seconds.length);
  for (const [key, time] of seconds.entries()) sampleTrack(values, { ...track, slot: size * key }, time);
  return { ...track, seconds, values, interpolation: interpolation === "STEP" ? "STEP" : "LINEAR" };
}

export interface OptimizerLimits {
  readonly velocity: number;
  readonly angle: number;
  readonly precision: number;
}

const dot = (a: number[], b: number[]): number => a.reduce((sum, value, i) => sum + value * b[i], 0);
const minus = (a: number[], b: number[]): number[] => a.map((value, i) => value - b[i]);
const cosine = (a: number[], b: number[]): number => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) || 0;

/** The axis of one quaternion, turned by another. One that all but does not turn has none. */
const axisOf = ([w, x, y, z]: number[], by: number[]): number[] =>
  Math.abs(w) > 1 - 1e-5 ? [0, 0, 0] : [...vec3.transformQuat([0, 0, 0], [x, y, z], [by[1], by[2], by[3], by[0]])];

/** A key goes if the speeds on its two sides agree. The error that this causes is never looked at. */
function isRedundant(track: Track, keys: number[], { velocity, angle, precision }: OptimizerLimits): boolean {
  const { size, seconds, values, interpolation } = track;
  const [a, b, c] = keys.map((key) => [...values.subarray(size * key, size * (key + 1))]);
  const steps = [minus(b, a), minus(c, b)];
  const lengths = steps.map((step) => Math.hypot(...step));
  if (Math.max(...lengths) < precision) return true;
  if (interpolation === "STEP") return false;
  // For a rotation, Godot compares the keys' own axes, and not the directions in which they move.
  const isAligned = (size === 4 ? cosine(axisOf(b, a), axisOf(c, b)) : cosine(steps[0], steps[1])) >= 1 - 2 * angle;
  const ways = size === 4 ? lengths.map((chord) => 2 * Math.asin(Math.min(1, chord / 2))) : lengths;
  if (size === 4 && (!isAligned || ways[0] + ways[1] >= Math.PI / 2)) return false;
  const [slow, fast] = ways.map((way, i) => way / (seconds[keys[i + 1]] - seconds[keys[i]])).sort((x, y) => x - y);
  if (size === 1 && !isAligned) return fast + slow < precision;
  return fast - slow < precision || (isAligned && slow >= precision && slow >= (1 - velocity) * fast);
}

export function optimized(track: Track, limits: OptimizerLimits): Track {
  const { size, seconds, values } = track;
  const kept = [0];
  for (let key = 1; key < seconds.length; key++) {
    if (key === seconds.length - 1 || !isRedundant(track, [kept[kept.length - 1], key, key + 1], limits))
      kept.push(key);
  }
  return {
    ...track,
    seconds: Float64Array.from(kept, (key) => seconds[key]),
    values: Float64Array.from(kept.flatMap((key) => [...values.subarray(size * key, size * (key + 1))])),
  };
}
