import { axisLength, axisLengths, SINGULAR_VOLUME } from "../../core/math/axes.js";
import { type Bounds, boundsOf } from "../../core/math/bounds.js";
import { createVector, determinant, type Mat4, type Vec3 } from "../../core/math/matrix.js";
import { compareInKernel, type PointPairs, type PointsDifference } from "./point-kernel.js";

export interface MatrixDifference {
  position: number;
  /** Radians. */
  rotation: number;
  /** A fraction of the axis's length. */
  scale: number;
  /** The one distance that the tolerance judges: the position's, or that of an axis at the rotation radius. */
  distance: number;
  /** What the three figures cannot show. */
  flaw?: "mirrored" | "not affine";
}

type Figures = Pick<MatrixDifference, "position" | "rotation" | "scale">;

/** Raises each of the largest figures so far to that of another difference. */
export function raise(largest: Figures, { position, rotation, scale }: Figures): void {
  largest.position = Math.max(largest.position, position);
  largest.rotation = Math.max(largest.rotation, rotation);
  largest.scale = Math.max(largest.scale, scale);
}

export function distanceAt(a: Mat4, b: Mat4, at: number): number {
  return Math.sqrt((a[at] - b[at]) ** 2 + (a[at + 1] - b[at + 1]) ** 2 + (a[at + 2] - b[at + 2]) ** 2);
}

/** Both matrices lead to the world. An axis is judged against its own length, or against `restLength` if it has shrunk. */
export function matrixDistance(actual: Mat4, expected: Mat4, restLength: number, rotationRadius: number): number {
  let distance = distanceAt(actual, expected, 12);
  for (let axis = 0; axis < 3; axis++) {
    const length = Math.max(axisLength(actual, axis), restLength) || 1;
    distance = Math.max(distance, (rotationRadius * distanceAt(actual, expected, 4 * axis)) / length);
  }
  return distance;
}

const [ourLengths, theirLengths] = [createVector(), createVector()];

/** Negative for a mirror, and 0 for a flat matrix, which has no rotation. */
function handednessOf(m: Mat4, lengths: Vec3): number {
  const volume = determinant(m);
  return Math.abs(volume) > SINGULAR_VOLUME * lengths[0] * lengths[1] * lengths[2] ? Math.sign(volume) : 0;
}

/** `matrixDistance`, and what it is made of. */
export function matrixDifference(a: Mat4, b: Mat4, restLength: number, rotationRadius: number): MatrixDifference {
  const sameHand = handednessOf(a, axisLengths(ourLengths, a)) * handednessOf(b, axisLengths(theirLengths, b));
  const position = distanceAt(a, b, 12);
  let distance = position;
  let scale = 0;
  // Over the three unit axes, the dot products sum to 1 + 2 cos(angle), and the cross products to 2 sin(angle) in length.
  let dot = 0;
  let x = 0;
  let y = 0;
  let z = 0;
  for (let axis = 0, at = 0; axis < 3; axis++, at += 4) {
    const perLength = 1 / (Math.max(ourLengths[axis], restLength) || 1);
    scale = Math.max(scale, Math.abs(ourLengths[axis] - theirLengths[axis]) * perLength);
    distance = Math.max(distance, rotationRadius * distanceAt(a, b, at) * perLength);
    const toUnit = sameHand / (ourLengths[axis] * theirLengths[axis]);
    dot += toUnit * (a[at] * b[at] + a[at + 1] * b[at + 1] + a[at + 2] * b[at + 2]);
    x += toUnit * (a[at + 1] * b[at + 2] - a[at + 2] * b[at + 1]);
    y += toUnit * (a[at + 2] * b[at] - a[at] * b[at + 2]);
    z += toUnit * (a[at] * b[at + 1] - a[at + 1] * b[at]);
  }
  const sine = Math.sqrt(x * x + y * y + z * z) / 2;
  const rotation = sameHand === 0 ? 0 : sine < 1e-4 && dot > 2 ? sine : Math.atan2(2 * sine, dot - 1);
  return { position, rotation, scale, distance, flaw: sameHand < 0 ? "mirrored" : undefined };
}

/** Below this many points, copying them to the SIMD kernel costs more than it saves. */
const FEWEST_FOR_SIMD = 64;

/**
 * Compares two flat lists of x, y, z. `toWorld` stretches each difference.
 * Lists that are not in step need `pairs`: the actual point for each expected one, or a list of indices into each.
 * `each` receives every pair's distance. Two Float32Arrays are compared by a SIMD kernel.
 */
export function pointsDifference(
  actual: ArrayLike<number>,
  expected: ArrayLike<number>,
  toWorld: Mat4,
  tolerance: number,
  pairs?: Uint32Array | PointPairs,
  each?: Float64Array,
): PointsDifference {
  const indices: PointPairs = pairs instanceof Uint32Array ? { actual: pairs } : (pairs ?? {});
  const count = indices.expected?.length ?? expected.length / 3;
  const found =
    count >= FEWEST_FOR_SIMD && actual instanceof Float32Array && expected instanceof Float32Array
      ? compareInKernel(actual, expected, toWorld, tolerance, indices, each)
      : undefined;
  if (found) return found;

  const m = toWorld;
  let largest = 0;
  let worst = 0;
  let over = 0;
  for (let i = 0; i < count; i++) {
    const own = indices.actual ? indices.actual[i] : i;
    const other = indices.expected ? indices.expected[i] : i;
    const x = actual[3 * own] - expected[3 * other];
    const y = actual[3 * own + 1] - expected[3 * other + 1];
    const z = actual[3 * own + 2] - expected[3 * other + 2];
    const squared =
      (m[0] * x + m[4] * y + m[8] * z) ** 2 +
      (m[1] * x + m[5] * y + m[9] * z) ** 2 +
      (m[2] * x + m[6] * y + m[10] * z) ** 2;
    if (each) each[i] = Math.sqrt(squared);
    if (squared > tolerance * tolerance) over++;
    // Written so that a NaN, once met, stays.
    if (!(squared <= largest) && !Number.isNaN(largest)) {
      largest = squared;
      worst = own;
    }
  }
  return { distance: Math.sqrt(largest), worst, count: over };
}

export function boundsDistance(points: ArrayLike<number>, { min, max }: Bounds, toWorld: Mat4): number {
  const own = boundsOf(points);
  return pointsDifference([...own.min, ...own.max], [...min, ...max], toWorld, 0).distance;
}
