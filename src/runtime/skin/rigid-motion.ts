// The part of a deformation that Preserve Volume blends as a rotation.
import { mat4, quat, vec3 } from "gl-matrix";
import { axisDot, axisLengths, getAxis, scaleAxis, setAxis, X, Y, Z } from "../../core/math/axes.js";
import {
  copyTranslation,
  createMatrix,
  createQuaternion,
  createVector,
  determinant,
  IDENTITY,
  invert,
  type Mat4,
  multiplyAffine,
  type Quat,
} from "../../core/math/matrix.js";
import { createTransform, decompose, matrixToQuaternion, type Transform } from "../../core/math/transform.js";

const x = createVector();
const y = createVector();
const z = createVector();
const square = createMatrix();
const posed = createMatrix();

/** Whether an axis of `deform × rest` is exactly zero in Blender, where terms that cancel mostly leave noise. */
function vanishes(deform: Mat4, rest: Mat4, axis: number): boolean {
  for (let i = 0; i < 3; i++) if (rest[4 * axis + i] !== 0 && axisDot(deform, i, i) !== 0) return false;
  return true;
}

/** Sets `posed` to `deform × rest`, and gives its rotation: Y is kept, and the other axes are made square to it. */
function squaredRotation(out: Quat, deform: Mat4, rest: Mat4): Quat {
  mat4.multiply(posed, deform, rest);
  getAxis(x, posed, X);
  getAxis(z, posed, Z);
  vec3.normalize(y, getAxis(y, posed, Y));
  // Blender tests for parallel axes without normalising them, so long sheared axes take the other branches too.
  if (vec3.dot(y, x) < 1) {
    vec3.normalize(z, vec3.cross(z, x, y));
    vec3.cross(x, y, z);
  } else {
    if (vec3.dot(x, z) >= 1) vec3.set(z, y[1], y[2], y[0]);
    vec3.normalize(x, vec3.cross(x, y, z));
    vec3.cross(z, x, y);
  }
  setAxis(square, X, x);
  setAxis(square, Y, y);
  setAxis(square, Z, z);
  for (let axis = 0; axis < 3; axis++) if (vanishes(deform, rest, axis)) scaleAxis(square, axis, 0);
  return matrixToQuaternion(out, square);
}

const origin = createVector();

/** A rest matrix, and the inverse of its rotation, which is the same in every frame. */
export interface RestAxes {
  readonly matrix: Mat4;
  readonly unturn: Quat;
  /** Blender approximates the axes of a bone that points almost along its parent's -Y, about 1e-4 off square. */
  readonly isSkewed: boolean;
}

/** How far the axes are from those of a rotation: the largest error in their dot products. */
function skewOf(m: Mat4): number {
  if (determinant(m) < 0) return Number.POSITIVE_INFINITY;
  let skew = 0;
  for (let a = 0; a < 3; a++) {
    for (let b = 0; b <= a; b++) skew = Math.max(skew, Math.abs(axisDot(m, a, b) - (a === b ? 1 : 0)));
  }
  return skew;
}

export function restAxesOf(matrix: Mat4): RestAxes {
  const unturn = squaredRotation(createQuaternion(), IDENTITY, matrix);
  quat.conjugate(unturn, unturn);
  // Less is float32 rounding. More is a scale, which Blender's bones cannot have at rest.
  const skew = skewOf(matrix);
  return { matrix, unturn, isSkewed: skew > 2e-6 && skew < 1e-3 };
}

/** The rotation that `deform` gives to the axes of `rest`, without its scale and shear. */
export function rigidRotation(out: Quat, deform: Mat4, rest: RestAxes): Quat {
  quat.multiply(out, squaredRotation(out, deform, rest.matrix), rest.unturn);
  return out;
}

/** `rigid` has that rotation, and takes the origin of `rest` where `deform` takes it. */
export function rigidMotion(rigid: Mat4, rotation: Quat, deform: Mat4, rest: RestAxes): void {
  mat4.fromQuat(rigid, rigidRotation(rotation, deform, rest));
  vec3.transformMat4(origin, mat4.getTranslation(origin, rest.matrix), rigid);
  for (let i = 0; i < 3; i++) rigid[12 + i] = posed[12 + i] - origin[i];
}

const rigid = createMatrix();

/**
 * Splits `deform` into a rigid part, as the location and rotation of `parts`, and the `stretch` that comes before it.
 * Where `rest` mirrors or is skewed, so is the rigid part, and Blender's quaternion loses that.
 */
export function splitDeformation(parts: Transform, stretch: Mat4, deform: Mat4, rest: Mat4): void {
  mat4.fromQuat(rigid, squaredRotation(parts.rotation, deform, rest));
  copyTranslation(rigid, posed);
  invert(stretch, rest);
  mat4.multiply(rigid, rigid, stretch);
  decompose(parts, rigid);
  invert(stretch, rigid);
  mat4.multiply(stretch, stretch, deform);
}

/** Whether Blender takes `deform` for a rigid motion as it stands, and does not split it. */
function isRigid(deform: Mat4, rest: Mat4): boolean {
  if (skewOf(deform) > 1e-5) return false;
  axisLengths(x, multiplyAffine(posed, deform, rest));
  return Math.hypot(x[0] - 1, x[1] - 1, x[2] - 1) <= 1e-4;
}

const parts = createTransform();
const rejoined = createMatrix();

/** What is left of `deform` once Blender has split it. Valid until the next call. */
export function afterSplit(deform: Mat4, rest: RestAxes): Mat4 {
  if (!rest.isSkewed || isRigid(deform, rest.matrix)) return deform;
  splitDeformation(parts, rejoined, deform, rest.matrix);
  mat4.fromRotationTranslation(rigid, parts.rotation, parts.location);
  return mat4.multiply(rejoined, rigid, rejoined) as Mat4;
}
