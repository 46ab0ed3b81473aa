import type { Vec3 } from "../../core/math/matrix.js";

export interface SplineEnd {
  /** From this end to its Bézier control point. */
  readonly handle: Vec3;
  /** X and Z widen the joints. Y shares out the curve's length between the two ends. */
  readonly scale: Vec3;
  /** One number, in radians. */
  readonly roll: Float64Array;
}

/**
 * All that a B-Bone's joints depend on. The curve runs from the origin to the tail on +Y, in the bone's axes with
 * `stretch` taken out of them, so that unequal scale does not distort its arcs.
 */
export interface Spline {
  readonly start: SplineEnd;
  readonly end: SplineEnd;
  readonly stretch: Vec3;
  /** The fields above are views of this, so that two splines are quickly compared. */
  readonly numbers: Float64Array;
}

export function createSpline(): Spline {
  const numbers = new Float64Array(17);
  const endAt = (at: number): SplineEnd => ({
    handle: numbers.subarray(at, at + 3),
    scale: numbers.subarray(at + 3, at + 6),
    roll: numbers.subarray(at + 6, at + 7),
  });
  return { start: endAt(0), end: endAt(7), stretch: numbers.subarray(14), numbers };
}
