// Operations on a matrix's axes, its first three columns. None touches the translation.
// Those that every pose runs call no others: V8 allocates for a number that passes to a function it has not inlined.
import { determinant, type Mat4, type Vec3 } from "./matrix.js";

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
  for (let i = 0; i < 3; i++) {
    m[i] *= factors[X];
    m[4 + i] *= factors[Y];
    m[8 + i] *= factors[Z];
  }
}

export function axisLengths(out: Vec3, m: Mat4): Vec3 {
  for (let at = 0; at < 12; at += 4)
    out[at >> 2] = Math.sqrt(m[at] * m[at] + m[at + 1] * m[at + 1] + m[at + 2] * m[at + 2]);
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
  for (let at = 0; at < 12; at += 4) {
    const squared = m[at] * m[at] + m[at + 1] * m[at + 1] + m[at + 2] * m[at + 2];
    const factor = squared > 0 ? 1 / Math.sqrt(squared) : 1;
    m[at] *= factor;
    m[at + 1] *= factor;
    m[at + 2] *= factor;
  }
}

const SQUARE_ENOUGH = 1e-4;

/** Removes from an axis its part along Y. */
function squareToY(m: Mat4, axis: number): void {
  const at = 4 * axis;
  const squaredY = m[4] * m[4] + m[5] * m[5] + m[6] * m[6];
  const along = squaredY > 0 ? (m[at] * m[4] + m[at + 1] * m[5] + m[at + 2] * m[6]) / squaredY : 0;
  m[at] -= along * m[4];
  m[at + 1] -= along * m[5];
  m[at + 2] -= along * m[6];
}

/** Makes the axes square to each other, keeping Y and the volume. X and Z turn by equal angles. */
export function unshear(m: Mat4): void {
  squareToY(m, X);
  squareToY(m, Z);
  const lengthX = Math.sqrt(m[0] * m[0] + m[1] * m[1] + m[2] * m[2]);
  const lengthZ = Math.sqrt(m[8] * m[8] + m[9] * m[9] + m[10] * m[10]);
  const cosine = (m[0] * m[8] + m[1] * m[9] + m[2] * m[10]) / (lengthX * lengthZ);
  if (!(Math.abs(cosine) > SQUARE_ENOUGH && Math.abs(cosine) < 1 - 1e-7)) return;

  // For unit x and z, (x + z) and (x − z) are square; the new axes lie midway between those two.
  const along = 0.5 / Math.sqrt(1 + cosine);
  const across = 0.5 / Math.sqrt(1 - cosine);
  const keepArea = Math.sqrt(Math.sqrt(1 - cosine * cosine));
  const own = (along + across) * keepArea;
  const zIntoX = ((along - across) * keepArea * lengthX) / lengthZ;
  const xIntoZ = ((along - across) * keepArea * lengthZ) / lengthX;
  for (let i = 0; i < 3; i++) {
    const x = m[i];
    m[i] = own * x + zIntoX * m[8 + i];
    m[8 + i] = own * m[8 + i] + xIntoZ * x;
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

/** Axes count as flat if their volume is no more than this share of the product of their lengths. */
export const SINGULAR_VOLUME = 1e-9;

/** Whether the axes have (all but) no volume, however long they are. */
export function isSingular(m: Mat4): boolean {
  return !(Math.abs(determinant(m)) > SINGULAR_VOLUME * axisLength(m, X) * axisLength(m, Y) * axisLength(m, Z));
}

export const longestAxis = (m: Mat4): number => Math.max(axisLength(m, 0), axisLength(m, 1), axisLength(m, 2));

/** Turns two axes in their plane, `a` towards `b`. */
export function turnAxisPair(m: Mat4, a: number, b: number, cosine: number, sine: number): void {
  for (let i = 0; i < 3; i++) {
    const held = m[4 * a + i];
    m[4 * a + i] = cosine * held + sine * m[4 * b + i];
    m[4 * b + i] = cosine * m[4 * b + i] - sine * held;
  }
}
