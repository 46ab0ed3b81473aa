// The skinning loops in plain TypeScript. They know a palette and packed influences, and nothing of armatures.
//
// A palette starts with the matrix that takes a blended dual quaternion's result to the output's space. Then, for
// each deformer with matrix D and rotation q (x, y, z, w; ⊗ is the quaternion product):
//   linear       D, with the output's space folded in
//   volume       the matrix that gives (D v) ⊗ q from v; then q
//   volumeApart  S = G⁻¹ D, where G is the rigid part of D, with translation t; then q; then t ⊗ q
// Both volume methods sum Q = Σ ±w q, each sign agreeing with the sum so far, and give (P ⊗ Q*) / |Q|², where
//   volume       P = Σ ±w (D v) ⊗ q
//   volumeApart  P = Q ⊗ (Σ w S v) + Σ ±w t ⊗ q

export const METHODS = ["linear", "volume", "volumeApart"] as const;
export type Method = (typeof METHODS)[number];

export const PALETTE_STRIDES: Record<Method, number> = { linear: 16, volume: 20, volumeApart: 24 };

export interface PackedInfluences {
  readonly offsets: Uint32Array;
  readonly indices: Uint32Array;
  readonly weights: Float32Array;
}

/** Writes each of the flat x, y, z `points`, skinned, to `out`. Returns true only if every number is finite. */
type Kernel = (out: Float32Array, points: Float32Array, from: PackedInfluences, palette: Float32Array) => boolean;

function isAllFinite(numbers: Float32Array): boolean {
  let sum = 0;
  for (let i = 0; i < numbers.length; i++) sum += numbers[i];
  return Number.isFinite(sum);
}

const linear: Kernel = (out, points, { offsets, indices, weights }, m) => {
  for (let vertex = 0, at = 0; at < points.length; vertex++, at += 3) {
    const x = points[at];
    const y = points[at + 1];
    const z = points[at + 2];
    let sumX = 0;
    let sumY = 0;
    let sumZ = 0;
    for (let i = offsets[vertex], end = offsets[vertex + 1]; i < end; i++) {
      const k = 16 + 16 * indices[i];
      const weight = weights[i];
      sumX += weight * (m[k] * x + m[k + 4] * y + m[k + 8] * z + m[k + 12]);
      sumY += weight * (m[k + 1] * x + m[k + 5] * y + m[k + 9] * z + m[k + 13]);
      sumZ += weight * (m[k + 2] * x + m[k + 6] * y + m[k + 10] * z + m[k + 14]);
    }
    out[at] = sumX;
    out[at + 1] = sumY;
    out[at + 2] = sumZ;
  }
  return isAllFinite(out);
};

const P = new Float64Array(4);
const Q = new Float64Array(4);
const scaled = new Float64Array(3);

/** Adds the rotation at `m[k]` to Q, and returns the signed weight that it took. */
function addRotation(m: Float32Array, k: number, weight: number): number {
  const signed = Q[0] * m[k] + Q[1] * m[k + 1] + Q[2] * m[k + 2] + Q[3] * m[k + 3] < 0 ? -weight : weight;
  for (let c = 0; c < 4; c++) Q[c] += signed * m[k + c];
  return signed;
}

/** Stores (P ⊗ Q*) / |Q|² in the output's space, and clears the sums. */
function finish(out: Float32Array, at: number, m: Float32Array): void {
  const factor = 1 / (Q[0] * Q[0] + Q[1] * Q[1] + Q[2] * Q[2] + Q[3] * Q[3]);
  const x = factor * (P[0] * Q[3] - P[3] * Q[0] - P[1] * Q[2] + P[2] * Q[1]);
  const y = factor * (P[1] * Q[3] - P[3] * Q[1] - P[2] * Q[0] + P[0] * Q[2]);
  const z = factor * (P[2] * Q[3] - P[3] * Q[2] - P[0] * Q[1] + P[1] * Q[0]);
  for (let c = 0; c < 3; c++) out[at + c] = m[c] * x + m[4 + c] * y + m[8 + c] * z + m[12 + c];
  for (let c = 0; c < 4; c++) P[c] = Q[c] = 0;
}

/** Component `k` of the palette's matrix times the point at `at`. */
const applied = (m: Float32Array, k: number, points: Float32Array, at: number): number =>
  m[k] * points[at] + m[k + 4] * points[at + 1] + m[k + 8] * points[at + 2] + m[k + 12];

const volume: Kernel = (out, points, { offsets, indices, weights }, m) => {
  for (let vertex = 0, at = 0; at < points.length; vertex++, at += 3) {
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
      const k = 16 + 20 * indices[i];
      const signed = addRotation(m, k + 16, weights[i]);
      for (let c = 0; c < 4; c++) P[c] += signed * applied(m, k + c, points, at);
    }
    finish(out, at, m);
  }
  return isAllFinite(out);
};

const volumeApart: Kernel = (out, points, { offsets, indices, weights }, m) => {
  for (let vertex = 0, at = 0; at < points.length; vertex++, at += 3) {
    scaled[0] = scaled[1] = scaled[2] = 0;
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
      const k = 16 + 24 * indices[i];
      const signed = addRotation(m, k + 16, weights[i]);
      for (let c = 0; c < 4; c++) P[c] += signed * m[k + 20 + c];
      for (let c = 0; c < 3; c++) scaled[c] += weights[i] * applied(m, k + c, points, at);
    }
    P[0] += Q[3] * scaled[0] + Q[1] * scaled[2] - Q[2] * scaled[1];
    P[1] += Q[3] * scaled[1] + Q[2] * scaled[0] - Q[0] * scaled[2];
    P[2] += Q[3] * scaled[2] + Q[0] * scaled[1] - Q[1] * scaled[0];
    P[3] -= Q[0] * scaled[0] + Q[1] * scaled[1] + Q[2] * scaled[2];
    finish(out, at, m);
  }
  return isAllFinite(out);
};

export const PLAIN_KERNELS: Readonly<Record<Method, Kernel>> = { linear, volume, volumeApart };
