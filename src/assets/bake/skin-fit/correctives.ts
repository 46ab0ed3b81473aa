// Morph targets that make up for what linear skinning misses. A sample of the vertices, held for all frames, gives the
// curves of the weights. One pass over the frames then gives every vertex its offsets, and another measures the result.
import type { Progress } from "../../../core/model/progress.js";
import type { JointWeights } from "../scene.js";
import { normalOffsetter, type ShadedSurface } from "./normal-offsets.js";
import { quadIndex, Residuals } from "./residuals.js";
import { largest, type SkinMotion, verticesOver } from "./surface.js";
import { skinErrors, TargetTable } from "./target-table.js";
import { Histories } from "./time-basis.js";
import { type CorrectiveTarget, morphsFor, withUnitWeights } from "./unit-weights.js";

export interface CorrectiveSettings {
  /** Targets are added until every vertex is within this distance on every frame. */
  readonly bound: number;
  readonly maxMorphs: number;
  /** The result of `skinErrors`, if the caller has it. */
  readonly errors?: Float32Array;
  /** With it, the targets turn the normals too. */
  readonly surface?: ShadedSurface;
  readonly progress?: Progress;
}

export interface Correctives {
  readonly targets: readonly CorrectiveTarget[];
  /** For each frame, the weight of each target, from 0 to 1. */
  readonly weights: Float32Array;
  /** The greatest distance that is left, over every vertex and frame. */
  readonly error: number;
  /** The same with fewer targets, from none up. */
  readonly curve: readonly { readonly morphs: number; readonly error: number }[];
}

/** `export` and `repair` name them alike, so that a later repair knows which targets it may replace. */
export const correctiveName = (index: number): string => `rigproof_corrective_${index}`;
export const isCorrectiveName = (name: string): boolean => /^rigproof_corrective_\d+$/.test(name);

/** The sample holds about this many positions, over all its frames. */
const SAMPLE_POSITIONS = 600_000;
const LEAST_SAMPLE = 200;
/** Other vertices fare worse than the sample, so it is followed to this share of the bound. Spare curves are dropped. */
const SAMPLE_MARGIN = 0.4;
const MOST_ROUNDS = 3;

/** The offsets of some vertices over all frames, each scaled so that its largest is its error in the world. */
function historiesOf(
  motion: SkinMotion,
  weights: JointWeights,
  sample: Uint32Array,
  errors: Float32Array,
  progress: Progress | undefined,
): Histories {
  const { frameCount } = motion;
  const residuals = new Residuals(weights, sample);
  const histories = new Histories(sample.length, frameCount);
  const { rows, stride } = histories;
  for (let frame = 0; frame < frameCount; frame++) {
    residuals.unskin(motion.at(frame));
    for (let index = 0; index < sample.length; index++) {
      for (let axis = 0; axis < 3; axis++)
        rows[(3 * index + axis) * stride + frame] = residuals.offsets[quadIndex(index, 3) + 4 * axis];
    }
    progress?.("Choosing correctives", frame + 1, frameCount);
  }
  for (const [index, worst] of histories.remove().entries()) {
    const scale = errors[sample[index]] / (Math.sqrt(worst) || 1);
    for (let at = 3 * index * stride; at < 3 * (index + 1) * stride; at++) rows[at] *= scale;
  }
  return histories;
}

/** Up to `most` vertices: the worst of each pair of heaviest joints, then the next worst, and so on. */
function worstOfEachRegion(vertices: Uint32Array, errors: Float32Array, weights: JointWeights, most: number): number[] {
  const { offsets, joints } = weights;
  const taken = new Map<string, number>();
  // Vertices with the very same error are nearly always copies of one.
  const ranked = Array.from(vertices)
    .sort((a, b) => errors[b] - errors[a])
    .filter((vertex, i, sorted) => i === 0 || errors[vertex] !== errors[sorted[i - 1]])
    .map((vertex) => {
      const region = joints.subarray(offsets[vertex], Math.min(offsets[vertex] + 2, offsets[vertex + 1])).join();
      const rank = taken.get(region) ?? 0;
      taken.set(region, rank + 1);
      return { vertex, rank };
    });
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, most)
    .map(({ vertex }) => vertex);
}

/** How many of the first `count` targets a vertex takes: the fewest that meet the bound, or else those that do best. */
function targetsTaken(fit: TargetTable, index: number, count: number, bound: number): number {
  let best = 0;
  for (let k = 1; k <= count && fit.errorOf(index, best) > bound; k++) {
    if (fit.errorOf(index, k) < fit.errorOf(index, best)) best = k;
  }
  return best;
}

/** Every vertex's error with the first `count` targets. `before` has the errors without any. */
function errorsWith(fit: TargetTable, count: number, before: Float32Array, bound: number): Float32Array {
  const errors = before.slice();
  for (const [index, vertex] of fit.vertices.entries()) {
    errors[vertex] = fit.errorOf(index, targetsTaken(fit, index, count, bound));
  }
  return errors;
}

/** Fits on a sample, and again with the vertices that it served worst, while that promises to help. */
function bestFit(
  motion: SkinMotion,
  weights: JointWeights,
  before: Float32Array,
  settings: CorrectiveSettings,
): TargetTable {
  const { bound, maxMorphs, progress } = settings;
  const vertices = verticesOver(before, bound);
  const size = Math.max(LEAST_SAMPLE, Math.floor(SAMPLE_POSITIONS / motion.frameCount));
  const stride = vertices.length <= size ? 1 : Math.ceil((2 * vertices.length) / size);
  const sample = new Set(vertices.filter((_, index) => index % stride === 0));
  let best: { fit: TargetTable; errors: Float32Array } | undefined;
  for (let round = 1; ; round++) {
    const errors = best?.errors ?? before;
    for (const vertex of worstOfEachRegion(verticesOver(errors, bound), errors, weights, size / 2)) sample.add(vertex);
    const histories = historiesOf(motion, weights, Uint32Array.from(sample), before, progress);
    const { curves, error: promised } = histories.timeBasis(SAMPLE_MARGIN * bound, maxMorphs);
    if (morphsFor(curves) > maxMorphs) curves.pop();
    const fit = new TargetTable(weights, vertices, curves);
    fit.fill(motion, progress);
    const left = errorsWith(fit, curves.length, before, bound);
    const hasGained = largest(left) < largest(errors);
    if (!best || hasGained) best = { fit, errors: left };
    const isSettled = largest(left) <= Math.max(bound, promised > bound ? 1.5 * promised : 0);
    if (isSettled || !hasGained || sample.size === vertices.length || round === MOST_ROUNDS) return best.fit;
  }
}

/** The fewest targets, up to `maxMorphs`, that bring the mesh within the bound, or else as near as they can. */
export function fitCorrectives(motion: SkinMotion, weights: JointWeights, settings: CorrectiveSettings): Correctives {
  const { bound, maxMorphs, surface, progress } = settings;
  const before = settings.errors ?? skinErrors(motion, weights, progress);
  const vertices = verticesOver(before, bound);
  const curve = [{ morphs: 0, error: largest(before) }];
  if (vertices.length === 0 || maxMorphs === 0) return { ...withUnitWeights([], []), error: curve[0].error, curve };

  const fit = bestFit(motion, weights, before, settings);
  let count = 0;
  for (let k = 1; k <= fit.curves.length; k++) {
    const error = largest(errorsWith(fit, k, before, bound));
    if (!(error < curve[curve.length - 1].error)) continue;
    curve.push({ morphs: morphsFor(fit.curves.slice(0, k)), error });
    count = k;
    if (error <= bound) break;
  }
  const taken = vertices.map((_, index) => targetsTaken(fit, index, count, bound));
  const turnNormals = surface && count > 0 ? normalOffsetter(surface) : undefined;
  const targets = Array.from({ length: count }, (_, k): CorrectiveTarget => {
    const offsets = new Float32Array(3 * motion.vertexCount);
    for (const [index, vertex] of vertices.entries()) {
      for (let axis = 0; axis < 3 && k < taken[index]; axis++)
        offsets[3 * vertex + axis] = fit.offsetOf(index, k, axis);
    }
    return { offsets, normalOffsets: turnNormals?.(offsets) };
  });
  return { ...withUnitWeights(targets, fit.curves.slice(0, count)), error: curve[curve.length - 1].error, curve };
}
