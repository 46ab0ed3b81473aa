import { mat4, quat } from "gl-matrix";
import { axisDot, turnAxisPair } from "../../core/math/axes.js";
import { createMatrix, type Mat4, type Quat } from "../../core/math/matrix.js";
import { matrixToQuaternion } from "../../core/math/transform.js";

const SWEEPS = 20;
/** Axes this square are left alone, so that rounding does not spin the result from one frame to the next. */
const SQUARE_ENOUGH = 1e-7;
const turn = createMatrix();

/** Turns two axes of `m`, and of `turn`, by the least angle that squares those of `m`. False if they were square. */
function squarePair(m: Mat4, a: number, b: number): boolean {
  const aa = axisDot(m, a, a);
  const bb = axisDot(m, b, b);
  const ab = axisDot(m, a, b);
  if (!(Math.abs(ab) > SQUARE_ENOUGH * Math.sqrt(aa * bb))) return false;
  const angle = Math.atan((2 * ab) / (aa - bb)) / 2;
  turnAxisPair(m, a, b, Math.cos(angle), Math.sin(angle));
  turnAxisPair(turn, a, b, Math.cos(angle), Math.sin(angle));
  return true;
}

/**
 * Splits `m` into a matrix with square axes, left in `m`, times `rotation`: a singular value decomposition by
 * Jacobi's method. The search starts from the value that `rotation` has, so a moving matrix is split smoothly.
 */
export function splitShear(m: Mat4, rotation: Quat): void {
  mat4.fromQuat(turn, quat.conjugate(rotation, rotation));
  mat4.multiply(m, m, turn);
  for (let sweep = 0, turned = true; turned && sweep < SWEEPS; sweep++) {
    turned = false;
    for (let axis = 0; axis < 3; axis++) turned = squarePair(m, axis, (axis + 1) % 3) || turned;
  }
  quat.conjugate(rotation, matrixToQuaternion(rotation, turn));
}
