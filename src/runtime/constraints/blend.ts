// Blending two matrices as Blender does for a constraint's influence.
import { mat4, quat } from "gl-matrix";
import {
  createMatrix,
  createQuaternion,
  determinant,
  type Mat4,
  multiplyAffine,
  type Quat,
} from "../../core/math/matrix.js";
import { matrixToQuaternion } from "../../core/math/transform.js";

const turn = createMatrix();

/** The rotation nearest to `m`, or to `−m` if it mirrors. Newton's method, in a form that survives a flat matrix. */
function nearestRotation(out: Mat4, m: Mat4): void {
  const sign = determinant(m) < 0 ? -1 : 1;
  let x0 = sign * m[0];
  let x1 = sign * m[1];
  let x2 = sign * m[2];
  let y0 = sign * m[4];
  let y1 = sign * m[5];
  let y2 = sign * m[6];
  let z0 = sign * m[8];
  let z1 = sign * m[9];
  let z2 = sign * m[10];
  for (let step = 0; step < 40; step++) {
    // Each axis of the cofactor matrix is the cross product of the other two axes.
    const cx0 = y1 * z2 - y2 * z1;
    const cx1 = y2 * z0 - y0 * z2;
    const cx2 = y0 * z1 - y1 * z0;
    const cy0 = z1 * x2 - z2 * x1;
    const cy1 = z2 * x0 - z0 * x2;
    const cy2 = z0 * x1 - z1 * x0;
    const cz0 = x1 * y2 - x2 * y1;
    const cz1 = x2 * y0 - x0 * y2;
    const cz2 = x0 * y1 - x1 * y0;
    const size = Math.sqrt(
      (x0 ** 2 + x1 ** 2 + x2 ** 2 + y0 ** 2 + y1 ** 2 + y2 ** 2 + z0 ** 2 + z1 ** 2 + z2 ** 2) / 3,
    );
    const squares = cx0 ** 2 + cx1 ** 2 + cx2 ** 2 + cy0 ** 2 + cy1 ** 2 + cy2 ** 2 + cz0 ** 2 + cz1 ** 2 + cz2 ** 2;
    const cofactorSize = Math.sqrt(squares / 3);
    if (cofactorSize <= 1e-14 * size * size) {
      // A line or a point has no nearest rotation: any will do.
      const nudge = size > 0 ? 1e-6 * size : 1;
      x0 += nudge;
      y1 += nudge;
      z2 += nudge;
      continue;
    }
    // The next matrix is the mean of the two, each scaled to size 1. The squared gap between those is 6 − 6 cosine.
    const cosine = (x0 * cx0 + x1 * cx1 + x2 * cx2) / (size * cofactorSize);
    const own = 0.5 / size;
    const dual = 0.5 / cofactorSize;
    x0 = own * x0 + dual * cx0;
    x1 = own * x1 + dual * cx1;
    x2 = own * x2 + dual * cx2;
    y0 = own * y0 + dual * cy0;
    y1 = own * y1 + dual * cy1;
    y2 = own * y2 + dual * cy2;
    z0 = own * z0 + dual * cz0;
    z1 = own * z1 + dual * cz1;
    z2 = own * z2 + dual * cz2;
    if (!(6 - 6 * cosine > 1e-11)) break;
  }
  mat4.set(out, x0, x1, x2, 0, y0, y1, y2, 0, z0, z1, z2, 0, 0, 0, 0, 1);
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
  return multiplyAffine(out, blended, stretch);
}
