// Blending two matrices as Blender does for a constraint's influence.
import { mat4, quat } from "gl-matrix";
import { createMatrix, createQuaternion, determinant, type Mat4, type Quat } from "../math/matrix.js";
import { matrixToQuaternion } from "../math/transform.js";

const AXIS_ENTRIES = [0, 1, 2, 4, 5, 6, 8, 9, 10];
const cofactors = createMatrix();
const turn = createMatrix();

/** Each axis of `cofactors` becomes the cross product of the other two axes of `m`. */
function takeCofactors(m: Mat4): void {
  for (let axis = 0; axis < 3; axis++) {
    const a = 4 * ((axis + 1) % 3);
    const b = 4 * ((axis + 2) % 3);
    cofactors[4 * axis] = m[a + 1] * m[b + 2] - m[a + 2] * m[b + 1];
    cofactors[4 * axis + 1] = m[a + 2] * m[b] - m[a] * m[b + 2];
    cofactors[4 * axis + 2] = m[a] * m[b + 1] - m[a + 1] * m[b];
  }
}

function meanAxisLength(m: Mat4): number {
  let sum = 0;
  for (let i = 0; i < 9; i++) sum += m[AXIS_ENTRIES[i]] ** 2;
  return Math.sqrt(sum / 3);
}

/** The rotation nearest to `m`, or to `−m` if it mirrors. Newton's method, in a form that survives a flat matrix. */
function nearestRotation(out: Mat4, m: Mat4): void {
  const sign = determinant(m) < 0 ? -1 : 1;
  for (let i = 0; i < 9; i++) out[AXIS_ENTRIES[i]] = sign * m[AXIS_ENTRIES[i]];
  for (let step = 0; step < 40; step++) {
    takeCofactors(out);
    const size = meanAxisLength(out);
    const cofactorSize = meanAxisLength(cofactors);
    if (cofactorSize <= 1e-14 * size * size) {
      // A line or a point has no nearest rotation: any will do.
      for (let axis = 0; axis < 3; axis++) out[5 * axis] += size > 0 ? 1e-6 * size : 1;
      continue;
    }
    let gap = 0;
    for (let i = 0; i < 9; i++) {
      const at = AXIS_ENTRIES[i];
      const own = out[at] / size;
      const dual = cofactors[at] / cofactorSize;
      gap += (own - dual) ** 2;
      out[at] = (own + dual) / 2;
    }
    if (!(gap > 1e-11)) return;
  }
}

/** Splits the axes into `rotation × stretch`, and adds `share` of the stretch to `sum`. */
function splitPolar(rotation: Quat, sum: Mat4, m: Mat4, share: number): void {
  nearestRotation(turn, m);
  matrixToQuaternion(rotation, turn);
  for (let column = 0; column < 12; column += 4) {
    for (let row = 0; row < 3; row++) {
      const at = 4 * row;
      sum[column + row] += share * (turn[at] * m[column] + turn[at + 1] * m[column + 1] + turn[at + 2] * m[column + 2]);
    }
  }
}

/** The shorter arc. Between near rotations Blender takes the chord and does not normalise it, which shows at 1e-4. */
function blendRotations(out: Quat, from: Quat, to: Quat, t: number): void {
  const cosine = quat.dot(from, to);
  let ofFrom = 1 - t;
  let ofTo = t;
  if (Math.abs(cosine) < 1 - 1e-4) {
    const angle = Math.acos(Math.abs(cosine));
    ofFrom = Math.sin(ofFrom * angle) / Math.sin(angle);
    ofTo = Math.sin(ofTo * angle) / Math.sin(angle);
  }
  if (cosine < 0) ofFrom = -ofFrom;
  for (let i = 0; i < 4; i++) out[i] = ofFrom * from[i] + ofTo * to[i];
}

const stretch = createMatrix();
const blended = createMatrix();
const fromRotation = createQuaternion();
const toRotation = createQuaternion();

/** Rotations go along an arc; the stretches of the polar decomposition, and the origins, go straight. May be in place. */
export function blendMatrices(out: Mat4, from: Mat4, to: Mat4, t: number): Mat4 {
  stretch.fill(0);
  splitPolar(fromRotation, stretch, from, 1 - t);
  splitPolar(toRotation, stretch, to, t);
  blendRotations(toRotation, fromRotation, toRotation, t);
  mat4.fromQuat(blended, toRotation);
  for (let i = 12; i < 15; i++) blended[i] = from[i] + t * (to[i] - from[i]);
  stretch[15] = 1;
  mat4.multiply(out, blended, stretch);
  return out;
}
