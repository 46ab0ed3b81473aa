import { mat4 } from "gl-matrix";

/** 16 numbers, column-major, acting on column vectors. gl-matrix would allocate float32, so we bring our own. */
export type Mat4 = Float64Array;
export type Vec3 = Float64Array;
/** x, y, z, w: gl-matrix's order. Documents put w first. */
export type Quat = Float64Array;

export type Row = [number, number, number, number];
/** A matrix as Blender prints it. */
export type Rows = [Row, Row, Row, Row];

/** Many matrices in one buffer: `data` for bulk work, `at[i]` a view of one. */
export interface MatrixList {
  readonly data: Float64Array;
  readonly at: readonly Mat4[];
}

export function createMatrix(): Mat4 {
  const matrix = new Float64Array(16);
  mat4.identity(matrix);
  return matrix;
}

export const createVector = (): Vec3 => new Float64Array(3);
export const createQuaternion = (): Quat => Float64Array.of(0, 0, 0, 1);

/** Never write to it. */
export const IDENTITY: Mat4 = createMatrix();

export function createMatrixList(count: number): MatrixList {
  const data = new Float64Array(16 * count);
  const at = Array.from({ length: count }, (_, index) => data.subarray(16 * index, 16 * index + 16));
  for (const matrix of at) mat4.identity(matrix);
  return { data, at };
}

export function fromRows(rows: Rows, out: Mat4 = new Float64Array(16)): Mat4 {
  for (let row = 0; row < 4; row++) {
    for (let column = 0; column < 4; column++) out[4 * column + row] = rows[row][column];
  }
  return out;
}

export function toRows(m: ArrayLike<number>): Rows {
  // Adding zero turns -0 into 0.
  const row = (r: number): Row => [m[r] + 0, m[r + 4] + 0, m[r + 8] + 0, m[r + 12] + 0];
  return [row(0), row(1), row(2), row(3)];
}

/** The determinant of the axes: the signed volume that they span. */
export function determinant(m: Mat4): number {
  return m[0] * (m[5] * m[10] - m[6] * m[9]) - m[4] * (m[1] * m[10] - m[2] * m[9]) + m[8] * (m[1] * m[6] - m[2] * m[5]);
}

/** Inverts `m` into `out`. A singular matrix gives false, and all zeros as in Blender. */
export function invert(out: Mat4, m: Mat4): boolean {
  if (mat4.invert(out, m) !== null && Number.isFinite(out[0] + out[5] + out[10] + out[15])) return true;
  out.fill(0);
  return false;
}

/** `out = a × b`, where the last rows of both are 0, 0, 0, 1. `out` may be either. For the per-frame loops. */
export function multiplyAffine(out: Mat4, a: Mat4, b: Mat4): Mat4 {
  const ax0 = a[0];
  const ax1 = a[1];
  const ax2 = a[2];
  const ay0 = a[4];
  const ay1 = a[5];
  const ay2 = a[6];
  const az0 = a[8];
  const az1 = a[9];
  const az2 = a[10];
  const at0 = a[12];
  const at1 = a[13];
  const at2 = a[14];
  let z = b[14];
  let y = b[13];
  let x = b[12];
  out[15] = 1;
  out[14] = ax2 * x + ay2 * y + az2 * z + at2;
  out[13] = ax1 * x + ay1 * y + az1 * z + at1;
  out[12] = ax0 * x + ay0 * y + az0 * z + at0;
  z = b[10];
  y = b[9];
  x = b[8];
  out[11] = 0;
  out[10] = ax2 * x + ay2 * y + az2 * z;
  out[9] = ax1 * x + ay1 * y + az1 * z;
  out[8] = ax0 * x + ay0 * y + az0 * z;
  z = b[6];
  y = b[5];
  x = b[4];
  out[7] = 0;
  out[6] = ax2 * x + ay2 * y + az2 * z;
  out[5] = ax1 * x + ay1 * y + az1 * z;
  out[4] = ax0 * x + ay0 * y + az0 * z;
  z = b[2];
  y = b[1];
  x = b[0];
  out[3] = 0;
  out[2] = ax2 * x + ay2 * y + az2 * z;
  out[1] = ax1 * x + ay1 * y + az1 * z;
  out[0] = ax0 * x + ay0 * y + az0 * z;
  return out;
}

/** Whether an affine matrix changes nothing at all. */
export function isIdentity(m: Mat4): boolean {
  if (m[0] !== 1 || m[5] !== 1 || m[10] !== 1 || m[12] !== 0 || m[13] !== 0 || m[14] !== 0) return false;
  return m[1] === 0 && m[2] === 0 && m[4] === 0 && m[6] === 0 && m[8] === 0 && m[9] === 0;
}

/** A new matrix, `a × b × …`. For code outside the per-frame loops. */
export function product(...factors: Mat4[]): Mat4 {
  const out = createMatrix();
  for (const factor of factors) mat4.multiply(out, out, factor);
  return out;
}

/** A new matrix, the inverse of `m`, or all zeros. For code outside the per-frame loops. */
export function inverseOf(m: Mat4): Mat4 {
  const out = createMatrix();
  invert(out, m);
  return out;
}

export function copyTranslation(out: Mat4, m: Mat4): void {
  out[12] = m[12];
  out[13] = m[13];
  out[14] = m[14];
}

/** The point `distance` along the matrix's Y axis: a bone's tail, given its length. */
export function pointAlongY(out: Vec3, m: Mat4, distance: number): Vec3 {
  out[0] = m[12] + distance * m[4];
  out[1] = m[13] + distance * m[5];
  out[2] = m[14] + distance * m[6];
  return out;
}

/** `out = m × each point`, for flat x, y, z arrays. They may be the same array. */
export function transformPoints(out: Float32Array | Float64Array, points: ArrayLike<number>, m: Mat4): void {
  for (let i = 0; i < points.length; i += 3) {
    const x = points[i];
    const y = points[i + 1];
    const z = points[i + 2];
    out[i] = m[0] * x + m[4] * y + m[8] * z + m[12];
    out[i + 1] = m[1] * x + m[5] * y + m[9] * z + m[13];
    out[i + 2] = m[2] * x + m[6] * y + m[10] * z + m[14];
  }
}

/** A new matrix that moves along Y, as from a bone's head to its tail. */
export function alongY(distance: number): Mat4 {
  const out = createMatrix();
  out[13] = distance;
  return out;
}

/** A new matrix that scales evenly. */
export const scaling = (factor: number): Mat4 => mat4.fromScaling(createMatrix(), [factor, factor, factor]) as Mat4;

/** Whether the axes, and the translations, agree to this fraction of their size. */
export function isSameMatrix(a: Mat4, b: Mat4, slack: number): boolean {
  let size = 0;
  let gap = 0;
  for (let i = 0; i < 15; i++) {
    if (i === 12 && !(gap <= slack * size)) return false;
    size = Math.max(size, Math.abs(a[i]), Math.abs(b[i]));
    gap = Math.max(gap, Math.abs(a[i] - b[i]));
  }
  return gap <= slack * size;
}
