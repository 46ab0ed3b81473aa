// Blender orients a bone by a direction and a roll: the shortest turn from +Y to the direction, after a turn about Y.
import { mat4, quat } from "gl-matrix";
import {
  createMatrix,
  createQuaternion,
  createVector,
  type Mat4,
  type Quat,
  type Vec3,
} from "../../core/math/matrix.js";
import { matrixToQuaternion, splitScale } from "../../core/math/transform.js";

/** Nearer to −Y than this, the shortest turn has no axis, and Blender takes a half turn about Z. */
const OPPOSITE = 2.5e-4;

/** A direction of no length counts as +Y. */
function swingTo(out: Quat, direction: Vec3): Quat {
  const x = direction[0];
  const y = direction[1];
  const z = direction[2];
  const across = x * x + z * z;
  const length = Math.sqrt(across + y * y);
  if (length === 0) quat.identity(out);
  else if (y < 0 && across <= (OPPOSITE * length) ** 2) quat.set(out, 0, 0, 1, 0);
  else {
    const factor = 1 / Math.sqrt(across + (length + y) ** 2);
    quat.set(out, z * factor, 0, -x * factor, (length + y) * factor);
  }
  return out;
}

const swing = createQuaternion();

export function orient(out: Mat4, direction: Vec3, roll: number): Mat4 {
  quat.rotateY(swing, swingTo(swing, direction), roll);
  mat4.fromQuat(out, swing);
  return out;
}

const relative = createMatrix();
const sizes = createVector();
const twist = createQuaternion();

/** The roll about `direction` that comes closest to the axes of `matrix`. */
export function rollOf(matrix: Mat4, direction: Vec3): number {
  mat4.fromQuat(relative, quat.conjugate(swing, swingTo(swing, direction)));
  splitScale(relative, sizes, mat4.multiply(relative, relative, matrix) as Mat4);
  matrixToQuaternion(twist, relative);
  return 2 * Math.atan2(twist[1], twist[3]);
}
