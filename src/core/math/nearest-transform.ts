import { mat4 } from "gl-matrix";
import { scaleAxis, turnAxisPair } from "./axes.js";
import { createMatrix, determinant, type Mat4 } from "./matrix.js";
import { decompose, matrixToQuaternion, type Transform } from "./transform.js";

const SWEEPS = 30;
const rotation = createMatrix();

/** How far the matrix's `axis` reaches along the rotation's axis `along`. */
const reach = (m: Mat4, axis: number, along: number): number =>
  m[4 * axis] * rotation[4 * along] +
  m[4 * axis + 1] * rotation[4 * along + 1] +
  m[4 * axis + 2] * rotation[4 * along + 2];

/** Turns two of the rotation's axes in their plane to catch the most of the matrix's, and returns the angle. */
function turnPair(m: Mat4, a: number, b: number): number {
  const [aa, ab, ba, bb] = [reach(m, a, a), reach(m, a, b), reach(m, b, a), reach(m, b, b)];
  const angle = Math.atan2(2 * (aa * ab - bb * ba), aa * aa + bb * bb - ab * ab - ba * ba) / 2;
  turnAxisPair(rotation, a, b, Math.cos(angle), Math.sin(angle));
  return Math.abs(angle);
}

/**
 * The translation, rotation and scale nearest to a matrix, by least squares. Unlike `decompose`, it is exact for
 * a zero scale, and the best there is for shear. A mirrored matrix gets three negative scales.
 */
export function nearestTransform(out: Transform, m: Mat4): Transform {
  mat4.fromQuat(rotation, decompose(out, m).rotation);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    if (turnPair(m, 0, 1) + turnPair(m, 1, 2) + turnPair(m, 2, 0) < 1e-13) break;
  }
  const sign = determinant(m) < 0 ? -1 : 1;
  let shortest = 0;
  for (let axis = 0; axis < 3; axis++) {
    if (sign * reach(m, axis, axis) < 0) scaleAxis(rotation, axis, -1);
    if (Math.abs(reach(m, axis, axis)) < Math.abs(reach(m, shortest, shortest))) shortest = axis;
  }
  if (determinant(rotation) < 0) scaleAxis(rotation, shortest, -1);
  for (let axis = 0; axis < 3; axis++) out.scale[axis] = reach(m, axis, axis);
  matrixToQuaternion(out.rotation, rotation);
  return out;
}
