// From a signal to a track's keys, between which a clip goes straight, or along the shorter arc for a rotation.
import { quat } from "gl-matrix";
import { refuse } from "../../../../core/issues/refusal.js";
import { BYTES_PER_TRACK } from "../../budget.js";
import type { FbxContext } from "./context.js";
import { type FbxCurve, SAME_TIME } from "./curve.js";
import type { Signal } from "./signal.js";
import { KEY } from "./tangents.js";

/** A step becomes a ramp of this many seconds, which a time in float32 can still tell from its key. */
const STEP_RAMP = 1e-4;

/** How near a track comes to its signal: in radians, or as a share of how far the value ranges. */
const SAMPLING_TOLERANCE = 1e-4;
/** A frame is halved at most this often. */
const MOST_HALVINGS = 6;

export interface SampledKeys {
  readonly times: Float64Array;
  readonly values: Float64Array;
  /** The largest difference from the signal that was found between the keys, and the one that was aimed for. */
  readonly error: number;
  readonly tolerance: number;
}

function mergeTimes(a: readonly number[], b: ArrayLike<number>): number[] {
  const merged: number[] = [];
  let last = -Infinity;
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const time = j >= b.length || a[i] <= b[j] ? a[i++] : b[j++];
    if (time <= last + SAME_TIME) continue;
    merged.push(time);
    last = time;
  }
  return merged;
}

function rampTimes({ seconds, values, spans = [] }: FbxCurve): number[] {
  return spans.flatMap(({ flags }, key) => {
    const length = seconds[key + 1] - seconds[key];
    if (length <= SAME_TIME) return seconds[key] - STEP_RAMP;
    if (!(flags & KEY.constant && length > 2 * STEP_RAMP) || values[key] === values[key + 1]) return [];
    return flags & KEY.holdsNext ? seconds[key] + STEP_RAMP : seconds[key + 1] - STEP_RAMP;
  });
}

/** The times at which a curve of the signal may turn a corner. Only extrapolation reaches beyond the keys. */
function cornerTimes({ curves }: Signal, [start, stop]: readonly [number, number], { work }: FbxContext): number[] {
  let times: number[] = [];
  for (const curve of curves) {
    work.spend(times.length + curve.seconds.length);
    times = mergeTimes(times, curve.seconds);
    if (curve.spans) times = mergeTimes(times, Float64Array.from(rampTimes(curve)).sort());
    if (curve.before) times = mergeTimes(times, [start]);
    if (curve.after) times = mergeTimes(times, [stop]);
  }
  const inside = times.filter((time) => time > start && time < stop);
  const ends = [times[0] <= start ? start : [], times[times.length - 1] >= stop ? stop : []].flat();
  return times.length === 0 ? [start] : mergeTimes(inside, ends.length + inside.length > 0 ? ends : [start]);
}

const isStraight = ({ spans, before, after }: FbxCurve): boolean =>
  !before && !after && !spans?.some(({ flags }) => (flags & (KEY.constant | KEY.cubic)) === KEY.cubic);

function withWholeFrames(times: readonly number[], { fps, work }: FbxContext): number[] {
  const [first, last] = [Math.ceil(times[0] * fps), Math.floor(times[times.length - 1] * fps)];
  work.spend(10 * Math.max(0, last - first));
  return mergeTimes(
    times,
    Float64Array.from({ length: last - first + 1 }, (_, frame) => (first + frame) / fps),
  );
}

/** The angle between two rotations, or else the distance between two values. */
export function difference(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let [apart, opposed] = [0, 0];
  for (let i = 0; i < a.length; i++) {
    apart += (a[i] - b[i]) ** 2;
    opposed += (a[i] + b[i]) ** 2;
  }
  return a.length === 4 ? 4 * Math.asin(Math.min(1, Math.sqrt(Math.min(apart, opposed)) / 2)) : Math.sqrt(apart);
}

/** Adds times between the given ones until a track follows the signal. Returns them, and the error that is left. */
function refine(signal: Signal, times: readonly number[], tolerance: number, { work }: FbxContext): [number[], number] {
  const refined = [times[0]];
  const played = signal.at(times[0]).slice();
  let error = 0;
  const halve = (start: number, from: Float64Array, end: number, to: Float64Array, halvings: number): void => {
    work.spend(4 * signal.curves.length);
    let worst = 0;
    // The middle alone would miss a curve that is shaped like an S.
    for (const share of end - start > 2 * STEP_RAMP ? [0.25, 0.5, 0.75] : []) {
      if (played.length === 4) quat.normalize(played, quat.slerp(played, from, to, share));
      else for (let i = 0; i < played.length; i++) played[i] = from[i] + share * (to[i] - from[i]);
      worst = Math.max(worst, difference(played, signal.at(start + share * (end - start))));
    }
    if (worst > tolerance && halvings < MOST_HALVINGS) {
      const middle = (start + end) / 2;
      const value = signal.at(middle).slice();
      halve(start, from, middle, value, halvings + 1);
      halve(middle, value, end, to, halvings + 1);
    } else {
      error = Math.max(error, worst);
      refined.push(end);
    }
  };
  let from = played.slice();
  for (let key = 1; key < times.length; key++) {
    const to = signal.at(times[key]).slice();
    halve(times[key - 1], from, times[key], to, 0);
    from = to;
  }
  return [refined, error];
}

/** Neighbouring quaternions get the same sign, as some engines need. */
function valuesAt(signal: Signal, times: readonly number[], { work }: FbxContext): Float64Array {
  work.spend(times.length * signal.curves.length);
  const size = signal.at(times[0]).length;
  const values = new Float64Array(size * times.length);
  for (let key = 0, at = 0; key < times.length; key++, at += size) {
    const value = signal.at(times[key]);
    let agreement = 0;
    if (size === 4 && key > 0) for (let i = 0; i < 4; i++) agreement += value[i] * values[at - 4 + i];
    for (let i = 0; i < size; i++) values[at + i] = agreement < 0 ? -value[i] : value[i];
  }
  for (let i = 0; i < values.length; i++) {
    if (!Number.isFinite(Math.fround(values[i])))
      refuse("NON_FINITE", "The FBX's curves come to a value that is not finite.");
  }
  return values;
}

/** The largest step of any component from its first value. */
export function reachOf(values: Float64Array, size: number): number {
  let reach = 0;
  for (let i = size; i < values.length; i++) reach = Math.max(reach, Math.abs(values[i] - values[i % size]));
  return reach;
}

/**
 * The keys are exact at the curves' own times and on whole frames, which is where engines sample an FBX on import.
 * Only an exact reading also follows the curves between frames.
 */
export function sample(signal: Signal, span: readonly [number, number], context: FbxContext): SampledKeys {
  let times = cornerTimes(signal, span, context);
  const isExact = signal.isLinear && signal.curves.every(isStraight);
  if (!isExact) times = withWholeFrames(times, context);
  let values = valuesAt(signal, times, context);
  let [error, tolerance] = [0, 0];
  if (!isExact && context.isExact) {
    const size = values.length / times.length;
    const magnitude = Math.hypot(...values.subarray(0, size));
    tolerance = SAMPLING_TOLERANCE * (size === 4 ? 1 : Math.max(reachOf(values, size), 0.01 * magnitude, 1e-3));
    [times, error] = refine(signal, times, tolerance, context);
    values = valuesAt(signal, times, context);
  }
  context.bytes.spend(BYTES_PER_TRACK + 4 * (times.length + values.length));
  return { times: Float64Array.from(times), values, error, tolerance };
}
