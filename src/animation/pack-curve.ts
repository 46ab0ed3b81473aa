import type { Cycles, FCurve, Keyframe } from "../../schemas/motion.js";
import type { Curve } from "../model/motion.js";
import { type Handle, resolveHandles } from "./auto-handles.js";
import { SEGMENT_SIZE } from "./curve.js";
import { isSeamless } from "./cycles.js";

const isBezier = ({ interpolation }: Keyframe): boolean => interpolation === undefined || interpolation === "BEZIER";
const isStraight = ({ interpolation }: Keyframe): boolean => interpolation === "CONSTANT" || interpolation === "LINEAR";

/** A handle relative to its key. One that would reach past the neighbouring key is shortened along its direction. */
function reachOf(handle: Handle, key: Handle, span: number): Handle {
  const frames = handle[0] - key[0];
  const shorten = Math.abs(frames) > span ? span / Math.abs(frames) : 1;
  return [frames * shorten, (handle[1] - key[1]) * shorten];
}

/** The power-basis coefficients of a Bezier that starts at 0, leaves by `leave`, and arrives at `end` from `end + arrive`. */
function cubic(leave: number, arrive: number, end: number): [number, number, number] {
  return [3 * leave, 3 * (end + arrive - 2 * leave), 3 * (leave - arrive) - 2 * end];
}

function segmentOf(key: Keyframe, next: Keyframe, leaving?: Handle, arriving?: Handle): number[] {
  const span = next.co[0] - key.co[0];
  const change = next.co[1] - key.co[1];
  if (!isBezier(key) || !leaving || !arriving) {
    return [span, 0, 0, key.co[1], key.interpolation === "LINEAR" ? change : 0, 0, 0];
  }
  const leave = reachOf(leaving, key.co, span);
  const arrive = reachOf(arriving, next.co, span);
  return [...cubic(leave[0], arrive[0], span), key.co[1], ...cubic(leave[1], arrive[1], change)];
}

/** Past an end key, a linear curve keeps the line to its neighbour, and any other follows the outer handle. */
function slopePast(end: Keyframe, neighbour: Keyframe | undefined, outerHandle: Handle | undefined): number {
  const through = end.interpolation === "LINEAR" ? neighbour?.co : outerHandle;
  if (end.interpolation === "CONSTANT" || !through || through[0] === end.co[0]) return 0;
  return (through[1] - end.co[1]) / (through[0] - end.co[0]);
}

/** The keys are in time order, and there is at least one. */
export function packCurve(keys: readonly Keyframe[], extrapolation: FCurve["extrapolation"], cycles?: Cycles): Curve {
  const last = keys.length - 1;
  const extrapolates = extrapolation === "LINEAR";
  const ends = isSeamless(cycles) ? "seamless" : extrapolates ? "free" : "flat";
  const handles = keys.every(isStraight) ? [] : resolveHandles(keys, ends);

  const segments = new Float64Array(keys.length * SEGMENT_SIZE);
  keys.forEach((key, index) => {
    const segment = segmentOf(key, keys[index + 1] ?? key, handles[index]?.[1], handles[index + 1]?.[0]);
    segments.set(segment, index * SEGMENT_SIZE);
  });
  const eased = keys.map((key) => (isBezier(key) || isStraight(key) ? undefined : key));
  return {
    frames: new Float64Array(keys.map((key) => key.co[0])),
    segments,
    eased: eased.some(Boolean) ? eased : undefined,
    slopeBefore: extrapolates ? slopePast(keys[0], keys[1], handles[0]?.[0]) : 0,
    slopeAfter: extrapolates ? slopePast(keys[last], keys[last - 1], handles[last]?.[1]) : 0,
    cycles: keys[last].co[0] > keys[0].co[0] ? cycles : undefined,
  };
}
