// Keeps morph weights between 0 and 1. glTF allows others, but Blender's importer and some engines clamp them.

export interface CorrectiveTarget {
  /** What it adds to the bind positions at weight 1. Vertices that do not need it have exact zeros. */
  readonly offsets: Float32Array;
  readonly normalOffsets?: Float32Array;
}

const highest = (curve: Float64Array): number => curve.reduce((most, value) => Math.max(most, value), 0);

/** How far a curve goes below zero, if that is more than rounding. */
function depthOf(curve: Float64Array): number {
  const depth = highest(curve.map((value) => -value));
  return depth > 1e-6 * highest(curve) ? depth : 0;
}

/** How many morph targets it takes to play these curves. */
export const morphsFor = (curves: readonly Float64Array[]): number => curves.length + Number(curves.some(depthOf));

function sumOf(targets: readonly CorrectiveTarget[], factors: readonly number[]): CorrectiveTarget {
  const [offsets, normalOffsets] = (["offsets", "normalOffsets"] as const).map((field) => {
    const sum = new Float64Array(targets[0][field]?.length ?? 0);
    for (const [index, { [field]: values }] of targets.entries()) {
      for (let i = 0; values && i < sum.length; i++) sum[i] += factors[index] * values[i];
    }
    return Float32Array.from(sum);
  });
  return targets[0].normalOffsets ? { offsets, normalOffsets } : { offsets };
}

/**
 * The same motion with weights from 0 to 1, in rows of one frame. One more target, the opposite of a sum of the others,
 * serves for all negative weights: raising it and the others together moves nothing. A frame of zeros stays so.
 */
export function withUnitWeights(
  given: readonly CorrectiveTarget[],
  curves: readonly Float64Array[],
): { targets: CorrectiveTarget[]; weights: Float32Array } {
  if (curves.length === 0) return { targets: [], weights: new Float32Array() };
  const depths = curves.map(depthOf);
  const lift = curves[0].map((_, frame) =>
    curves.reduce((most, curve, k) => (depths[k] > 0 ? Math.max(most, -curve[frame] / depths[k]) : most), 0),
  );
  const lifted = curves.map((curve, k) => curve.map((value, frame) => Math.max(0, value + depths[k] * lift[frame])));
  const peaks = lifted.map((curve) => highest(curve) || 1);
  const targets = given.map((target, k) => sumOf([target], [peaks[k]]));
  const columns: Float64Array[] = lifted.map((curve, k) => curve.map((value) => value / peaks[k]));
  if (depths.some(Boolean)) {
    const opposite = depths.map((depth) => -depth);
    targets.push(sumOf(given, opposite));
    columns.push(lift);
  }
  const count = columns.length;
  const weights = new Float32Array(count * lift.length).map((_, i) => columns[i % count][Math.floor(i / count)]);
  return { targets, weights };
}
