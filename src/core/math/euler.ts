import { mat4 } from "gl-matrix";
import { createVector, type Mat4, type Vec3 } from "./matrix.js";

/** The first letter is the axis turned about first. The angles are always stored as x, y, z. */
export const EULER_ORDERS = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"] as const;
export type EulerOrder = (typeof EULER_ORDERS)[number];

/** The axes in turning order, and −1 where that order is an odd permutation, which mirrors the formulas. */
const SEQUENCES: Record<EulerOrder, { i: number; j: number; k: number; parity: number }> = {
  XYZ: { i: 0, j: 1, k: 2, parity: 1 },
  XZY: { i: 0, j: 2, k: 1, parity: -1 },
  YXZ: { i: 1, j: 0, k: 2, parity: -1 },
  YZX: { i: 1, j: 2, k: 0, parity: 1 },
  ZXY: { i: 2, j: 0, k: 1, parity: 1 },
  ZYX: { i: 2, j: 1, k: 0, parity: -1 },
};

/** `out` = the pure rotation by the three angles that start at `angles[offset]`. */
export function eulerToMatrix(out: Mat4, angles: ArrayLike<number>, order: EulerOrder, offset = 0): Mat4 {
  const { i, j, k, parity } = SEQUENCES[order];
  const ci = Math.cos(angles[offset + i]);
  const cj = Math.cos(angles[offset + j]);
  const ck = Math.cos(angles[offset + k]);
  const si = parity * Math.sin(angles[offset + i]);
  const sj = parity * Math.sin(angles[offset + j]);
  const sk = parity * Math.sin(angles[offset + k]);
  mat4.identity(out);
  out[4 * i + i] = cj * ck;
  out[4 * i + j] = cj * sk;
  out[4 * i + k] = -sj;
  out[4 * j + i] = si * sj * ck - ci * sk;
  out[4 * j + j] = si * sj * sk + ci * ck;
  out[4 * j + k] = si * cj;
  out[4 * k + i] = ci * sj * ck + si * sk;
  out[4 * k + j] = ci * sj * sk - si * ck;
  out[4 * k + k] = ci * cj;
  return out;
}

/** Below this cosine of the middle angle, Blender takes the gimbal as locked and the last angle as zero. */
const GIMBAL_LOCK = 0.0000375;

/** The two sets of angles that give a rotation. The matrix's axes must have length 1. */
export function eulerSolutions(first: Vec3, second: Vec3, unit: Mat4, order: EulerOrder): void {
  const { i, j, k, parity } = SEQUENCES[order];
  const cosMiddle = Math.sqrt(unit[4 * i + i] ** 2 + unit[4 * i + j] ** 2);
  first[j] = parity * Math.atan2(-unit[4 * i + k], cosMiddle);
  if (cosMiddle <= GIMBAL_LOCK) {
    first[i] = parity * Math.atan2(-unit[4 * k + j], unit[4 * j + j]);
    first[k] = 0;
    second.set(first);
    return;
  }
  first[i] = parity * Math.atan2(unit[4 * j + k], unit[4 * k + k]);
  first[k] = parity * Math.atan2(unit[4 * i + j], unit[4 * i + i]);
  second[i] = parity * Math.atan2(-unit[4 * j + k], -unit[4 * k + k]);
  second[j] = parity * Math.atan2(-unit[4 * i + k], -cosMiddle);
  second[k] = parity * Math.atan2(-unit[4 * i + j], -unit[4 * i + i]);
}

const other = createVector();
const totalTurn = (angles: Vec3): number => Math.abs(angles[0]) + Math.abs(angles[1]) + Math.abs(angles[2]);

/** The angles that turn least, as Blender chooses. The matrix's axes must have length 1. */
export function matrixToEuler(out: Vec3, unit: Mat4, order: EulerOrder): Vec3 {
  eulerSolutions(out, other, unit, order);
  if (totalTurn(other) < totalTurn(out)) out.set(other);
  return out;
}
