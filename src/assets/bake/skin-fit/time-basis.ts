// Finds the few curves in time whose sums follow every vertex's offsets. They become the keys of the morph weights.

import { floatsInSlab, type Simd } from "../../../runtime/skin/slab.js";
import { largest } from "./surface.js";

const POWER_ITERATIONS = 4;
/** A vertex whose squared error is under this share of the worst has no say in the next curve. */
const NEGLIGIBLE = 0.02;

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** Makes the curve square to the earlier ones, and of length 1. */
function orthonormalize(curve: Float64Array, earlier: readonly Float64Array[] = []): Float64Array {
  for (const other of earlier) {
    const part = dot(curve, other);
    for (let i = 0; i < curve.length; i++) curve[i] -= part * other[i];
  }
  const length = Math.sqrt(dot(curve, curve));
  for (let i = 0; i < curve.length; i++) curve[i] /= length;
  return curve;
}

/** Some vertices' offsets over all frames, each as a row of x, of y and of z. */
export class Histories {
  /** A row's length. It is padded with zeros to a multiple of four, for SIMD. */
  readonly stride: number;
  readonly rows: Float32Array;
  readonly #simd: Simd;
  /** For each vertex, its largest squared offset and its share in the next curve; then a curve and a sum of rows. */
  readonly #work: readonly Float32Array[];

  constructor(
    private readonly count: number,
    private readonly frameCount: number,
  ) {
    this.stride = 4 * Math.ceil(frameCount / 4);
    const { simd, arrays } = floatsInSlab([3 * count * this.stride, count, count, this.stride, this.stride]);
    [this.rows, ...this.#work] = arrays;
    this.#simd = simd;
  }

  /** Takes a curve's part out of every row, and gives each vertex's largest squared offset. */
  remove(removed: ArrayLike<number> = []): Float32Array {
    const [worst, , curve, sum] = this.#work;
    curve.fill(0).set(removed);
    const addresses = [this.rows, worst, curve].map(({ byteOffset }) => byteOffset);
    this.#simd.removeAlong(...addresses, this.count, 4 * this.stride, sum.byteOffset);
    return worst;
  }

  /** The leading singular vector of the rows, with each vertex weighted by its share of the worst error. */
  #leadingCurve(worst: number): Float64Array {
    const [errors, shares, curve, sum] = this.#work;
    shares.set(errors.map((error) => (error < NEGLIGIBLE * worst ? 0 : error / worst ** 2)));
    const first = 3 * this.stride * errors.indexOf(worst);
    const rows = [0, 1, 2].map(
      (axis) => new Float64Array(this.rows.subarray(first + axis * this.stride).subarray(0, this.stride)),
    );
    const found = rows.reduce((best, row) => (dot(row, row) > dot(best, best) ? row : best));
    const addresses = [sum, this.rows, shares, curve].map(({ byteOffset }) => byteOffset);
    for (let iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
      curve.set(orthonormalize(found));
      sum.fill(0);
      this.#simd.sumAlong(...addresses, this.count, 4 * this.stride);
      found.set(sum);
    }
    return found.subarray(0, this.frameCount);
  }

  /**
   * Orthonormal curves, most useful first, until the offsets are followed to within `bound` or there are `most`.
   * A plain decomposition would serve the mean error; this one turns to the worst vertices at each step.
   * The rows are left with what the curves miss, of which `error` is the largest.
   */
  timeBasis(bound: number, most: number): { curves: Float64Array[]; error: number } {
    const curves: Float64Array[] = [];
    for (;;) {
      const worst = largest(this.remove(curves.at(-1)));
      const goesOn = curves.length < Math.min(most, this.frameCount) && worst > bound ** 2 && worst < Infinity;
      const curve = goesOn && orthonormalize(this.#leadingCurve(worst), curves);
      if (!curve || !Number.isFinite(curve[0])) return { curves, error: Math.sqrt(worst) };
      // The larger side is made positive, so that a curve with one sign needs no negative weight.
      curves.push(
        curve.reduce((sum, value) => sum + value * value * value, 0) < 0 ? curve.map((value) => -value) : curve,
      );
    }
  }
}
