// A coordinate system is a choice of axes and a unit.
import { mat4 } from "gl-matrix";
import type { RigDocument } from "../../../schemas/document.js";
import { ALL_AXES, parseAxes } from "../math/coordinate-axes.js";
import { createMatrix, determinant, inverseOf, type Mat4, product, scaling } from "../math/matrix.js";

export type CoordinateSystem = Pick<NonNullable<RigDocument["conventions"]>, "axes" | "meters_per_unit">;

export const scaleOf = (m: Mat4): number => Math.cbrt(Math.abs(determinant(m)));

/** From Blender's axes and metres to the system. */
export function blenderToSystem({ axes = "blender", meters_per_unit = 1 }: CoordinateSystem = {}): Mat4 {
  const turned = parseAxes(axes) as Mat4;
  return mat4.multiply(turned, turned, scaling(1 / meters_per_unit)) as Mat4;
}

/** Two coordinate systems count as the same if their matrices differ by less than this fraction. */
export const CLOSE = 2e-3;

/** The axes and unit that a matrix from Blender's system converts to. Undefined if the matrix does anything else. */
export function coordinateSystemOf(toSystem: Mat4, size: number): Required<CoordinateSystem> | undefined {
  const scale = scaleOf(toSystem);
  const isNear = (axes: Mat4): boolean =>
    axes.every((value, at) => at === 15 || Math.abs(toSystem[at] / scale - value) < CLOSE * (at < 12 ? 1 : size));
  const axes = ALL_AXES.find(({ matrix }) => isNear(matrix))?.text;
  return axes === undefined ? undefined : { axes, meters_per_unit: Number((1 / scale).toPrecision(5)) };
}

/** The axes and the unit that a document's numbers are in. */
export function systemOf({ conventions }: RigDocument): Required<CoordinateSystem> {
  return { axes: conventions?.axes ?? "blender", meters_per_unit: conventions?.meters_per_unit ?? 1 };
}

export const isLeftHanded = ({ axes }: Required<CoordinateSystem>): boolean => determinant(parseAxes(axes) as Mat4) < 0;

type Numbers = number[] | Float32Array | Float64Array;

/**
 * `C`: a signed permutation of the axes, times a change of unit. It moves numbers and flips their signs, and never
 * adds them, so without a change of unit it is exact. The methods work in place, on every value in a flat list.
 */
export class CoordinateChange {
  readonly matrix = createMatrix();
  readonly mirrors: boolean;
  /** The new axis `i` is the old axis `#from[i]`, times `#signs[i]`. */
  readonly #from: number[];
  readonly #signs: number[];

  constructor(
    readonly permutation: Mat4,
    readonly unit: number,
  ) {
    this.#from = [0, 1, 2].map((row) => [0, 1, 2].findIndex((column) => permutation[4 * column + row] !== 0));
    this.#signs = this.#from.map((column, row) => permutation[4 * column + row]);
    for (let i = 0; i < 12; i++) this.matrix[i] = unit * permutation[i];
    this.mirrors = determinant(permutation) < 0;
  }

  static between(from: Required<CoordinateSystem>, to: Required<CoordinateSystem>): CoordinateChange {
    const permutation = product(parseAxes(to.axes) as Mat4, inverseOf(parseAxes(from.axes) as Mat4));
    return new CoordinateChange(permutation, from.meters_per_unit / to.meters_per_unit);
  }

  get isIdentity(): boolean {
    return this.unit === 1 && this.keepsAxis(0) && this.keepsAxis(1) && this.keepsAxis(2);
  }

  keepsAxis(axis: number): boolean {
    return this.#from[axis] === axis && this.#signs[axis] > 0;
  }

  points<List extends Numbers>(values: List): List {
    return this.#permute(values, 0, 3, this.#signs, this.unit);
  }

  directions<List extends Numbers>(values: List): List {
    return this.#permute(values, 0, 3, this.#signs, 1);
  }

  /** A mirrored axis stays mirrored, in its new place. */
  scales<List extends Numbers>(values: List): List {
    return this.#permute(values, 0, 3, [1, 1, 1], 1);
  }

  /** Quaternions or angles with axes, whose x is at `first` of each four. A mirror reverses the direction of a rotation. */
  rotations<List extends Numbers>(values: List, first: 0 | 1): List {
    return this.#permute(values, first, 4, this.#signs, this.mirrors ? -1 : 1);
  }

  /** A new matrix, `C × m × C⁻¹`. */
  conjugate(m: Mat4): Mat4 {
    const out = createMatrix();
    for (let row = 0; row < 3; row++) {
      for (let column = 0; column < 3; column++) {
        out[4 * column + row] = this.#signs[row] * this.#signs[column] * m[4 * this.#from[column] + this.#from[row]];
      }
      out[12 + row] = this.unit * this.#signs[row] * m[12 + this.#from[row]];
    }
    return out;
  }

  #permute<List extends Numbers>(values: List, first: number, stride: number, signs: number[], factor: number): List {
    const [fromX, fromY, fromZ] = this.#from;
    for (let at = first; at < values.length; at += stride) {
      const x = values[at + fromX];
      const y = values[at + fromY];
      const z = values[at + fromZ];
      // Adding zero turns -0 into 0.
      values[at] = factor * signs[0] * x + 0;
      values[at + 1] = factor * signs[1] * y + 0;
      values[at + 2] = factor * signs[2] * z + 0;
    }
    return values;
  }
}
