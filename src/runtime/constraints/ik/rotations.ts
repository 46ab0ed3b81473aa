// Ways to measure and build a joint's 3 × 3 turn. Shear can reach them, so the exact formulas matter.
import { mat3, quat, vec3 } from "gl-matrix";
import { X } from "../../../core/math/axes.js";
import { createQuaternion, type Vec3 } from "../../../core/math/matrix.js";

/** Nine numbers, column-major. */
export type Mat3 = Float64Array;

export const createMat3 = (): Mat3 => Float64Array.of(1, 0, 0, 0, 1, 0, 0, 0, 1);

export function columnOf(out: Vec3, m: Mat3, axis: number): Vec3 {
  out[0] = m[3 * axis];
  out[1] = m[3 * axis + 1];
  out[2] = m[3 * axis + 2];
  return out;
}

/** `m = m × (a turn about one of the axes)`. */
export function turnAbout(m: Mat3, axis: number, angle: number): void {
  if (angle === 0) return;
  const cosine = Math.cos(angle);
  const sine = Math.sin(angle);
  for (let i = 0, a = 3 * ((axis + 1) % 3), b = 3 * ((axis + 2) % 3); i < 3; i++, a++, b++) {
    const first = m[a];
    m[a] = cosine * first + sine * m[b];
    m[b] = cosine * m[b] - sine * first;
  }
}

/** The turn about Y that remains when the swing of Y is taken out. */
export const twistOf = (m: Mat3): number => 2 * Math.atan2(m[6] - m[2], m[0] + m[4] + m[8] + 1);

/** The X or Z angle of `m = Rx × Ry × Rz`. */
export function bendOf(m: Mat3, axis: number): number {
  if (Math.abs(m[0]) + Math.abs(m[3]) < 1e-19) return axis === X ? Math.atan2(m[5], m[4]) : 0;
  return axis === X ? Math.atan2(-m[7], m[8]) : Math.atan2(-m[3], m[0]);
}

/** Half the antisymmetric part: for a rotation, its axis times the sine of its angle. */
export function sineVector(out: Vec3, m: Mat3): Vec3 {
  out[0] = (m[5] - m[7]) / 2;
  out[1] = (m[6] - m[2]) / 2;
  out[2] = (m[1] - m[3]) / 2;
  return out;
}

/** The axis times the angle. */
export function toRotationVector(out: Vec3, m: Mat3): Vec3 {
  const sine = vec3.length(sineVector(out, m));
  const angle = Math.acos(Math.min(Math.max((m[0] + m[4] + m[8] - 1) / 2, -1), 1));
  if (sine > 1e-20) vec3.scale(out, out, angle / sine);
  return out;
}

const turn = createQuaternion();

export function fromRotationVector(out: Mat3, vector: Vec3): Mat3 {
  const angle = vec3.length(vector);
  vec3.scale(turn, vector, angle > 0 ? Math.sin(angle / 2) / angle : 0);
  turn[3] = Math.cos(angle / 2);
  mat3.fromQuat(out, turn);
  return out;
}

/** The x and z of the quaternion that swings Y to where `m` has it. Straight back counts as a half turn about Z. */
export function swingOf(out: Vec3, m: Mat3): Vec3 {
  const twiceW = Math.sqrt(2 + 2 * m[4]);
  if (twiceW > 1e-10) vec3.set(out, m[5] / twiceW, 0, -m[3] / twiceW);
  else vec3.set(out, 0, 0, -1);
  return out;
}

export function fromSwing(out: Mat3, swing: Vec3): Mat3 {
  quat.set(turn, swing[0], 0, swing[2], Math.sqrt(Math.max(0, 1 - vec3.squaredLength(swing))));
  mat3.fromQuat(out, turn);
  return out;
}
