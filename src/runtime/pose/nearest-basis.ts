// From a pose back to a basis that Blender can hold: translation, rotation and scale.
import { mat4 } from "gl-matrix";
import { axisDot, isSingular, scaleAxis } from "../../core/math/axes.js";
import { copyTranslation, createMatrix, inverseOf, type Mat4, product } from "../../core/math/matrix.js";
import { nearestTransform } from "../../core/math/nearest-transform.js";
import { compose, type Transform } from "../../core/math/transform.js";
import { basisToPose, poseToBasis } from "./bone.js";
import type { Inheritance } from "./inheritance.js";

const PROJECTIONS = 40;

/** `(AᵀA + εI)⁻¹ Aᵀ` of a matrix's axes: it inverts what can be inverted, and sends the rest to zero. */
function pseudoInverse(m: Mat4): Mat4 {
  const transposed = createMatrix();
  const normal = createMatrix();
  const damping = 1e-9 * (axisDot(m, 0, 0) + axisDot(m, 1, 1) + axisDot(m, 2, 2));
  for (let a = 0; a < 3; a++) {
    for (let b = 0; b < 3; b++) {
      transposed[4 * a + b] = m[4 * b + a];
      normal[4 * a + b] = axisDot(m, a, b) + (a === b ? damping : 0);
    }
  }
  return product(inverseOf(normal), transposed);
}

/** A flat parent hides part of the basis. This closes the gap that shows, drops shear, and repeats. */
function solveUnderSingular(out: Transform, inherited: Inheritance, target: Mat4): void {
  const [ofAxes, ofOrigin] = [pseudoInverse(inherited.axes), pseudoInverse(inherited.origin)];
  const [basis, gap, step] = [createMatrix(), createMatrix(), createMatrix()];
  for (let round = 0; round < PROJECTIONS; round++) {
    basisToPose(gap, inherited, basis);
    mat4.subtract(gap, target, gap);
    mat4.multiply(step, ofAxes, gap);
    for (const [axis, scale] of inherited.postScale.entries()) scaleAxis(step, axis, scale === 0 ? 0 : 1 / scale);
    mat4.multiply(gap, ofOrigin, gap);
    copyTranslation(step, gap);
    mat4.add(basis, basis, step);
    compose(basis, nearestTransform(out, basis));
  }
}

const exact = createMatrix();

/** The basis that comes nearest to an armature-space pose. */
export function nearestBasis(out: Transform, inherited: Inheritance, target: Mat4, isConnected: boolean): Transform {
  const isRegular =
    !isSingular(inherited.axes) && !isSingular(inherited.origin) && poseToBasis(exact, inherited, target);
  if (isRegular) nearestTransform(out, exact);
  else solveUnderSingular(out, inherited, target);
  if (isConnected) out.location.fill(0);
  return out;
}
