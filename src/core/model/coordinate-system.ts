// A coordinate system is a choice of axes and a unit.
import { mat4 } from "gl-matrix";
import type { RigDocument } from "../../../schemas/document.js";
import { ALL_AXES, parseAxes } from "../math/coordinate-axes.js";
import { determinant, type Mat4, scaling } from "../math/matrix.js";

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
