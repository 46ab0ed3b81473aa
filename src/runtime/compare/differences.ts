// How far apart two values are, in world units.
import { quat } from "gl-matrix";
import { axisLength, axisLengths, SINGULAR_VOLUME } from "../../core/math/axes.js";
import { type Bounds, boundsOf } from "../../core/math/bounds.js";
import {
  createMatrix,
  createQuaternion,
  createVector,
  determinant,
  type Mat4,
  type Quat,
} from "../../core/math/matrix.js";
import { matrixToQuaternion } from "../../core/math/transform.js";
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

function distanceAt(a: Mat4, b: Mat4, at: number): number {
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

/** A matrix's axes, taken apart as `decompose` does. Every bone of every frame comes here, so nothing is done twice. */
class Axes {
  readonly lengths = createVector();
  readonly rotation = createQuaternion();
  /** Negative for a mirror. */
  handedness = 0;
  hasRotation = false;
  readonly #unit = createMatrix();

  read(m: Mat4): this {
    const lengths = axisLengths(this.lengths, m);
    const volume = determinant(m);
    this.handedness = volume < 0 ? -1 : volume > 0 ? 1 : 0;
    this.hasRotation = Math.abs(volume) > SINGULAR_VOLUME * lengths[0] * lengths[1] * lengths[2];
    if (!this.hasRotation) return this;
    const unit = this.#unit;
    for (let at = 0; at < 12; at += 4) {
      const factor = this.handedness / lengths[at >> 2];
      unit[at] = factor * m[at];
      unit[at + 1] = factor * m[at + 1];
      unit[at + 2] = factor * m[at + 2];
    }
    matrixToQuaternion(this.rotation, unit);
    return this;
  }
}

const [ours, theirs] = [new Axes(), new Axes()];

function angleBetween(a: Quat, b: Quat): number {
  const between = quat.multiply(a, quat.conjugate(a, a), b);
  return 2 * Math.atan2(Math.sqrt(between[0] ** 2 + between[1] ** 2 + between[2] ** 2), Math.abs(between[3]));
}

/** `matrixDistance`, and what it is made of. */
export function matrixDifference(
  actual: Mat4,
  expected: Mat4,
  restLength: number,
  rotationRadius: number,
): MatrixDifference {
  const { lengths } = ours.read(actual);
  theirs.read(expected);
  const position = distanceAt(actual, expected, 12);
  let distance = position;
  let scale = 0;
  for (let axis = 0; axis < 3; axis++) {
    const perLength = 1 / (Math.max(lengths[axis], restLength) || 1);
    scale = Math.max(scale, Math.abs(lengths[axis] - theirs.lengths[axis]) * perLength);
    distance = Math.max(distance, rotationRadius * distanceAt(actual, expected, 4 * axis) * perLength);
  }
  return {
    position,
    rotation: ours.hasRotation && theirs.hasRotation ? angleBetween(ours.rotation, theirs.rotation) : 0,
    scale,
    distance,
    flaw: ours.handedness * theirs.handedness < 0 ? "mirrored" : undefined,
  };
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
