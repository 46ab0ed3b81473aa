// Finds the few curves in time whose sums follow every vertex's offsets. They become the keys of the morph weights.

/** A vertex's offsets over all frames: the rows of x, y and z. */
export type OffsetHistory = readonly [Float32Array, Float32Array, Float32Array];

const POWER_ITERATIONS = 4;
/** A vertex whose squared error is under this share of the worst has no say in the next curve. */
const NEGLIGIBLE = 0.02;

function dot(a: Float32Array | Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

function addScaled(out: Float32Array | Float64Array, values: Float32Array | Float64Array, factor: number): void {
  for (let i = 0; i < out.length; i++) out[i] += factor * values[i];
}

function normalized(curve: Float64Array): Float64Array {
  const length = Math.sqrt(dot(curve, curve));
  return curve.map((value) => value / length);
}

export function worstSquared([x, y, z]: OffsetHistory): number {
  let worst = 0;
  for (let frame = 0; frame < x.length; frame++) {
    const squared = x[frame] * x[frame] + y[frame] * y[frame] + z[frame] * z[frame];
    if (squared > worst) worst = squared;
  }
  return worst;
}

/** The leading singular vector of the rows, with each vertex weighted by its share of the worst error. */
function leadingCurve(histories: readonly OffsetHistory[], shares: readonly number[]): Float64Array {
  const rows = histories[shares.indexOf(1)].map((row) => Float64Array.from(row));
  let curve = normalized(rows.reduce((best, row) => (dot(row, row) > dot(best, best) ? row : best)));
  for (let iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
    const next = new Float64Array(curve.length);
    for (const [vertex, history] of histories.entries()) {
      if (shares[vertex] < NEGLIGIBLE) continue;
      for (const row of history) addScaled(next, row, shares[vertex] * dot(row, curve));
    }
    curve = normalized(next);
  }
  return curve;
}

/**
 * Orthonormal curves, most useful first, until the histories are followed to within `bound` or there are `most`.
 * A plain decomposition would serve the mean error; this one turns to the worst vertices at each step.
 * The histories are left with what the curves miss, of which `error` is the largest.
 */
export function timeBasis(
  histories: readonly OffsetHistory[],
  bound: number,
  most: number,
): { curves: Float64Array[]; error: number } {
  const curves: Float64Array[] = [];
  for (;;) {
    const errors = histories.map(worstSquared);
    const worst = errors.reduce((a, b) => Math.max(a, b), 0);
    const isDone = curves.length >= Math.min(most, histories[0][0].length) || !(worst > bound ** 2 && worst < Infinity);
    if (isDone) return { curves, error: Math.sqrt(worst) };
    const found = leadingCurve(
      histories,
      errors.map((error) => error / worst),
    );
    for (const earlier of curves) addScaled(found, earlier, -dot(found, earlier));
    const curve = normalized(found);
    if (!Number.isFinite(curve[0])) return { curves, error: Math.sqrt(worst) };
    // The larger side is made positive, so that a curve with one sign needs no negative weight.
    if (curve.reduce((sum, value) => sum + value ** 3, 0) < 0) addScaled(curve, curve, -2);
    for (const history of histories) for (const row of history) addScaled(row, curve, -dot(row, curve));
    curves.push(curve);
  }
}
