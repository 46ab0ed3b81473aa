// Blender's default handles: Auto Clamped, smoothed for continuous acceleration.
// They reach a third of the way to the next key, so each is a slope. The slopes are those of the smoothest cubic
// spline that does not overshoot any key: a diagonally dominant system with bounds, which relaxation solves.
import { FRAME, LEFT_HANDLE, RIGHT_HANDLE, ROW_SIZE, VALUE } from "../../core/model/keys.js";

/** How a curve goes on past its keys. */
export type CurveEnds = "flat" | "free" | "seamless";

/** Each sweep at least halves the error. */
const MOST_SWEEPS = 48;
/** A sweep that changes the slopes by less than this fraction is the last. */
const SETTLED = 1e-13;

// A key's equation is `slope = PULL − SHARE_BEFORE × slope before − SHARE_AFTER × slope after`, kept from LOW to HIGH.
const [SLOPE, PULL, LOW, HIGH, SHARE_BEFORE, SHARE_AFTER, SPAN_BEFORE, SPAN_AFTER] = [0, 1, 2, 3, 4, 5, 6, 7];
const EQUATION_SIZE = 8;
let equations = new Float64Array(0);

/** The equation makes the acceleration continuous at the key, or zero at an end, within the bounds of no overshoot. */
function writeEquation(rows: Float64Array, count: number, key: number, ends: CurveEnds): void {
  const at = EQUATION_SIZE * key;
  const wraps = ends === "seamless";
  let pull = 0;
  let stiffness = 0;
  let low = -Infinity;
  let high = Infinity;
  for (let side = 0; side < 2; side++) {
    let from = key - 1 + side;
    if (wraps && from < 0) from = count - 2;
    else if (wraps && from === count - 1) from = 0;
    const row = ROW_SIZE * from;
    const span = from >= 0 && from + 1 < count ? rows[row + ROW_SIZE + FRAME] - rows[row + FRAME] : 0;
    equations[at + SPAN_BEFORE + side] = span;
    if (!(span > 0)) continue;
    const steepest = (3 * (rows[row + ROW_SIZE + VALUE] - rows[row + VALUE])) / span;
    pull += steepest / span;
    stiffness += 2 / span;
    low = Math.max(low, Math.min(0, steepest));
    high = Math.min(high, Math.max(0, steepest));
  }
  for (let side = 0; side < 2; side++) {
    const span = equations[at + SPAN_BEFORE + side];
    equations[at + SHARE_BEFORE + side] = span > 0 ? 1 / (span * stiffness) : 0;
  }

  // A handle that the document gives fixes the slope.
  const row = ROW_SIZE * key;
  const handle = row + (Number.isNaN(rows[row + RIGHT_HANDLE]) ? LEFT_HANDLE : RIGHT_HANDLE);
  const reach = rows[handle + FRAME] - rows[row + FRAME];
  const slope = reach ? (rows[handle + VALUE] - rows[row + VALUE]) / reach : 0;
  const isFree = Number.isNaN(reach) && stiffness > 0 && (ends !== "flat" || (key > 0 && key < count - 1));
  equations[at + SLOPE] = slope;
  equations[at + PULL] = isFree ? pull / stiffness : 0;
  equations[at + LOW] = isFree ? low : slope;
  equations[at + HIGH] = isFree ? high : slope;
}

function solveSlopes(count: number): void {
  const numbers = equations;
  const last = EQUATION_SIZE * (count - 1);
  for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) {
    let isSettled = true;
    for (let at = 0; at <= last; at += EQUATION_SIZE) {
      // Across the seam, the ends' neighbours are the last key but one and the second. Otherwise their share is 0.
      const before = numbers[(at > 0 ? at : last) - EQUATION_SIZE + SLOPE];
      const after = numbers[(at < last ? at : 0) + EQUATION_SIZE + SLOPE];
      let slope = numbers[at + PULL] - numbers[at + SHARE_AFTER] * after - numbers[at + SHARE_BEFORE] * before;
      if (slope > numbers[at + HIGH]) slope = numbers[at + HIGH];
      if (slope < numbers[at + LOW]) slope = numbers[at + LOW];
      if (Math.abs(slope - numbers[at + SLOPE]) > SETTLED * Math.abs(slope)) isSettled = false;
      numbers[at + SLOPE] = slope;
    }
    if (isSettled) return;
  }
}

/** Fills in each handle that the rows of `count` keys leave out. */
export function completeHandles(rows: Float64Array, count: number, ends: CurveEnds): void {
  let isComplete = true;
  for (let row = 0; row < ROW_SIZE * count; row += ROW_SIZE) {
    isComplete &&= !Number.isNaN(rows[row + LEFT_HANDLE] + rows[row + RIGHT_HANDLE]);
  }
  if (isComplete) return;
  if (equations.length < EQUATION_SIZE * count) equations = new Float64Array(EQUATION_SIZE * count);
  for (let key = 0; key < count; key++) writeEquation(rows, count, key, ends);
  if (count > 1) solveSlopes(count);

  for (let key = 0, row = 0, at = 0; key < count; key++, row += ROW_SIZE, at += EQUATION_SIZE) {
    for (let side = 0; side < 2; side++) {
      const handle = row + (side === 0 ? LEFT_HANDLE : RIGHT_HANDLE);
      if (!Number.isNaN(rows[handle])) continue;
      const span = equations[at + SPAN_BEFORE + side] || equations[at + SPAN_AFTER - side] || 3;
      const reach = (side === 0 ? -span : span) / 3;
      rows[handle + FRAME] = rows[row + FRAME] + reach;
      rows[handle + VALUE] = rows[row + VALUE] + equations[at + SLOPE] * reach;
    }
  }
}
