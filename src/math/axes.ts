// Operations on a matrix's axes, its first three columns. None touches the translation.
import { createVector, determinant, type Mat4, type Vec3 } from "./matrix.js";

export const X = 0;
export const Y = 1;
export const Z = 2;

export function axisDot(m: Mat4, a: number, b: number): number {
  return m[4 * a] * m[4 * b] + m[4 * a + 1] * m[4 * b + 1] + m[4 * a + 2] * m[4 * b + 2];
}

export const axisLength = (m: Mat4, axis: number): number => Math.sqrt(axisDot(m, axis, axis));

export function getAxis(out: Vec3, m: Mat4, axis: number): Vec3 {
  for (let i = 0; i < 3; i++) out[i] = m[4 * axis + i];
  return out;
}

export function setAxis(m: Mat4, axis: number, vector: ArrayLike<number>): void {
  for (let i = 0; i < 3; i++) m[4 * axis + i] = vector[i];
}

export function scaleAxis(m: Mat4, axis: number, factor: number): void {
  m[4 * axis] *= factor;
  m[4 * axis + 1] *= factor;
  m[4 * axis + 2] *= factor;
}

export function scaleAxes(m: Mat4, factors: ArrayLike<number>): void {
  for (let axis = 0; axis < 3; axis++) scaleAxis(m, axis, factors[axis]);
}

function addAxis(m: Mat4, to: number, from: number, factor: number): void {
  for (let i = 0; i < 3; i++) m[4 * to + i] += factor * m[4 * from + i];
}

export function axisLengths(out: Vec3, m: Mat4): Vec3 {
  for (let axis = 0; axis < 3; axis++) out[axis] = axisLength(m, axis);
  return out;
}

/** The axes' lengths, scaled alike so that their product is the volume; unchanged if one is zero. */
export function volumeLengths(out: Vec3, m: Mat4): Vec3 {
  axisLengths(out, m);
  const box = out[0] * out[1] * out[2];
  if (box === 0) return out;
  const factor = Math.cbrt(Math.abs(determinant(m)) / box);
  for (let axis = 0; axis < 3; axis++) out[axis] *= factor;
  return out;
}

/** Gives the axis length 1 and returns the length that it had. A zero axis stays zero. */
export function normalizeAxis(m: Mat4, axis: number): number {
  const length = axisLength(m, axis);
  if (length > 0) scaleAxis(m, axis, 1 / length);
  return length;
}

export function normalizeAxes(m: Mat4): void {
  for (let axis = 0; axis < 3; axis++) normalizeAxis(m, axis);
}

const SQUARE_ENOUGH = 1e-4;
const heldX = createVector();

/** Makes the axes square to each other, keeping Y and the volume. X and Z turn by equal angles. */
export function unshear(m: Mat4): void {
  const squaredY = axisDot(m, Y, Y);
  if (squaredY > 0) {
    addAxis(m, X, Y, -axisDot(m, X, Y) / squaredY);
    addAxis(m, Z, Y, -axisDot(m, Z, Y) / squaredY);
  }
  const lengthX = axisLength(m, X);
  const lengthZ = axisLength(m, Z);
  const cosine = axisDot(m, X, Z) / (lengthX * lengthZ);
  if (!(Math.abs(cosine) > SQUARE_ENOUGH && Math.abs(cosine) < 1 - 1e-7)) return;

  // For unit x and z, (x + z) and (x − z) are square; the new axes lie midway between those two.
  const along = 0.5 / Math.sqrt(1 + cosine);
  const across = 0.5 / Math.sqrt(1 - cosine);
  const keepArea = Math.sqrt(Math.sqrt(1 - cosine * cosine));
  const own = (along + across) * keepArea;
  const other = (along - across) * keepArea;
  getAxis(heldX, m, X);
  for (let i = 0; i < 3; i++) {
    m[i] = own * heldX[i] + (other * m[8 + i] * lengthX) / lengthZ;
    m[8 + i] = own * m[8 + i] + (other * heldX[i] * lengthZ) / lengthX;
  }
}

/** The largest cosine between two axes: 0 for a matrix that translation, rotation and scale can hold. */
export function shearOf(m: Mat4): number {
  let worst = 0;
  for (let a = 0; a < 3; a++) {
    const b = (a + 1) % 3;
    const lengths = axisLength(m, a) * axisLength(m, b);
    if (lengths > 0) worst = Math.max(worst, Math.abs(axisDot(m, a, b)) / lengths);
  }
  return worst;
}

/** Whether the axes have (all but) no volume, however long they are. */
export function isSingular(m: Mat4): boolean {
  return !(Math.abs(determinant(m)) > 1e-9 * axisLength(m, X) * axisLength(m, Y) * axisLength(m, Z));
}
