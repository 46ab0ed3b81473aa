// From an F-curve's keys to the cubics between them.
import { FRAME, type KeyStyle, LEFT_HANDLE, RIGHT_HANDLE, ROW_SIZE, VALUE } from "../../core/model/keys.js";
import type { Curve } from "../../core/model/motion.js";
import { completeHandles } from "./auto-handles.js";
import { isSeamless } from "./cycles.js";

/**
 * A segment is `time = t(x1 + t(x2 + t·x3))` from its key, and `value = y0 + t(y1 + t(y2 + t·y3))`, for t in 0…1.
 * Its numbers are x1, x2 and x3, then y0 to y3. Segment `k + 1` starts at key `k`.
 * The first and last segments are the lines past the keys, on which t counts frames from the key.
 */
export const [TIME_SIZE, VALUE_SIZE, SEGMENT_SIZE] = [3, 4, 7];

export const segmentsSize = ({ frames }: Curve): number => SEGMENT_SIZE * (frames.length + 1);

const isBezier = ({ interpolation }: KeyStyle): boolean => interpolation === undefined || interpolation === "BEZIER";

/** An eased segment is no cubic, and its numbers say only where it starts. */
export const isEased = (style: KeyStyle): boolean =>
  !isBezier(style) && style.interpolation !== "CONSTANT" && style.interpolation !== "LINEAR";

let rows = new Float64Array(0);

/** The share of a handle that counts: one that would reach past the neighbouring key is shortened along its direction. */
function handleShare(row: number, handle: number, span: number): number {
  const reach = Math.abs(rows[row + handle + FRAME] - rows[row + FRAME]);
  return reach > span ? span / reach : 1;
}

function writeBezier(out: Float64Array, at: number, row: number): void {
  const next = row + ROW_SIZE;
  const span = rows[next + FRAME] - rows[row + FRAME];
  const leaveShare = handleShare(row, RIGHT_HANDLE, span);
  const arriveShare = handleShare(next, LEFT_HANDLE, span);
  for (let axis = FRAME; axis <= VALUE; axis++) {
    // The Bézier starts at 0, leaves by `leave`, and arrives at `end` from `end + arrive`.
    const leave = leaveShare * (rows[row + RIGHT_HANDLE + axis] - rows[row + axis]);
    const arrive = arriveShare * (rows[next + LEFT_HANDLE + axis] - rows[next + axis]);
    const end = rows[next + axis] - rows[row + axis];
    const first = axis === FRAME ? at : at + TIME_SIZE + 1;
    out[first] = 3 * leave;
    out[first + 1] = 3 * (end + arrive - 2 * leave);
    out[first + 2] = 3 * (leave - arrive) - 2 * end;
  }
}

/** Past an end key, a linear curve keeps the line to its neighbour, and any other follows the outer handle. */
function slopePast({ keys, frames }: Curve, key: number, neighbour: number, outerHandle: number): number {
  const { interpolation } = keys.style(key);
  if (interpolation === "CONSTANT" || (interpolation === "LINEAR" && frames.length === 1)) return 0;
  const row = ROW_SIZE * key;
  const through = interpolation === "LINEAR" ? ROW_SIZE * neighbour : row + outerHandle;
  const reach = rows[through + FRAME] - rows[row + FRAME];
  return reach === 0 ? 0 : (rows[through + VALUE] - rows[row + VALUE]) / reach;
}

/** Writes a curve's segments to the start of `out`. */
export function writeSegments(out: Float64Array, curve: Curve): void {
  const { frames, keys, extrapolates, cycles } = curve;
  const last = frames.length - 1;
  if (rows.length < ROW_SIZE * frames.length) rows = new Float64Array(ROW_SIZE * frames.length);
  keys.unpack(rows);
  let needsHandles = extrapolates;
  for (let key = 0; key < last; key++) needsHandles ||= isBezier(keys.style(key));
  const ends = isSeamless(cycles) ? "seamless" : extrapolates ? "free" : "flat";
  if (needsHandles) completeHandles(rows, frames.length, ends);

  out.fill(0, 0, segmentsSize(curve));
  out[TIME_SIZE] = rows[VALUE];
  for (let key = 0, at = SEGMENT_SIZE, row = 0; key <= last; key++, at += SEGMENT_SIZE, row += ROW_SIZE) {
    out[at + TIME_SIZE] = rows[row + VALUE];
    if (key === last) break;
    const style = keys.style(key);
    if (isBezier(style)) writeBezier(out, at, row);
    else out[at] = frames[key + 1] - frames[key];
    if (style.interpolation === "LINEAR") out[at + TIME_SIZE + 1] = rows[row + ROW_SIZE + VALUE] - rows[row + VALUE];
  }
  if (!extrapolates) return;
  out[TIME_SIZE + 1] = slopePast(curve, 0, 1, LEFT_HANDLE);
  out[SEGMENT_SIZE * (last + 1) + TIME_SIZE + 1] = slopePast(curve, last, last - 1, RIGHT_HANDLE);
}
