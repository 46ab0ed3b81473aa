// Least-squares weights for each vertex over the poses: the weight step of Le and Deng's Smooth Skinning Decomposition.

import type { Progress } from "../../../core/model/progress.js";
import type { JointWeights } from "../scene.js";
import { type Influence, influencesOf, isSameVertex, packWeights } from "../weights.js";
import { ConvexSolver } from "./convex-weights.js";
import { largest, type SkinFrame, type SkinMotion, verticesOver } from "./surface.js";
import { skinErrors, TargetTable } from "./target-table.js";

export interface WeightSettings {
  readonly maxInfluences: number;
  /** A vertex that stays within this distance is not refitted. */
  readonly bound: number;
  /** Weights that a vertex keeps unless others do better. */
  readonly current?: JointWeights;
  readonly progress?: Progress;
}

interface MeasuredWeights {
  readonly weights: JointWeights;
  /** Each vertex's greatest distance from where it should be, over all frames. */
  readonly errors: Float32Array;
}

export interface FittedWeights extends MeasuredWeights {
  /** The same for the heaviest of the current weights, or without those, of the candidates. */
  readonly errorsBefore: Float32Array;
}

/** A vertex chooses among this many more of its heaviest joints than it may keep. */
const SPARE_CANDIDATES = 4;
/** The fit sees this many frames. Its result is measured on all. */
const MOST_POSES = 64;
/**
 * No weight rises by more than this, beyond those that had to go. Otherwise a joint that the clips hardly turn could take
 * over a vertex, and drag it in a pose that is made at run time.
 */
const MOST_RISE = 0.1;
/** How hard the fit is pulled towards the painted weights, as a share of the poses' own pull. The least that serves is used. */
const PULLS_TO_PAINTED = [1e-5, 1e-3, 1e-2, 1e-1, 1];
/** A vertex takes other weights only if they leave at most this share of its error. */
const MOST_ERROR_LEFT = 0.95;
/**
 * Painted weights that are within the limit also serve poses that no clip has. They are changed only if that leaves at
 * most this share of the whole mesh's error.
 */
const GAIN_OVER_PAINTED = 0.5;

const heaviest = (weights: JointWeights, most: number): JointWeights =>
  packWeights(weights.offsets.length - 1, most, (vertex) => influencesOf(weights, vertex));

/** The worst frame of each stretch of the motion. */
function posesToFit(frameErrors: Float32Array): number[] {
  const count = Math.min(MOST_POSES, frameErrors.length);
  return Array.from({ length: count }, (_, stretch) => {
    const [start, end] = [stretch, stretch + 1].map((i) => Math.floor((i * frameErrors.length) / count));
    let worst = start;
    for (let frame = start; frame < end; frame++) if (frameErrors[frame] > frameErrors[worst]) worst = frame;
    return worst;
  });
}

/** For each vertex, the sums over poses of dᵢ · dⱼ, where dᵢ is its error if candidate i alone moved it. */
class NormalEquations {
  readonly #sums: Float64Array;
  readonly #stride: number;
  readonly #errors: Float64Array;
  readonly #solver: ConvexSolver;

  constructor(
    private readonly candidates: JointWeights,
    private readonly vertices: Uint32Array,
  ) {
    const { offsets } = candidates;
    const size = vertices.reduce((most, vertex) => Math.max(most, offsets[vertex + 1] - offsets[vertex]), 0);
    this.#stride = (size * (size + 1)) / 2;
    this.#sums = new Float64Array(this.#stride * vertices.length);
    this.#errors = new Float64Array(3 * size);
    this.#solver = new ConvexSolver(size);
  }

  add({ palette: m, positions, wanted }: SkinFrame): void {
    const { offsets, joints } = this.candidates;
    const sums = this.#sums;
    const d = this.#errors;
    for (let index = 0; index < this.vertices.length; index++) {
      const vertex = this.vertices[index];
      const x = positions[3 * vertex];
      const y = positions[3 * vertex + 1];
      const z = positions[3 * vertex + 2];
      let at = this.#stride * index;
      for (let i = 0, entry = offsets[vertex]; entry < offsets[vertex + 1]; i += 3, entry++) {
        for (let axis = 0, k = 16 * joints[entry]; axis < 3; axis++, k++) {
          d[i + axis] = m[k] * x + m[k + 4] * y + m[k + 8] * z + m[k + 12] - wanted[3 * vertex + axis];
        }
        for (let j = 0; j <= i; j += 3) sums[at++] += d[i] * d[j] + d[i + 1] * d[j + 1] + d[i + 2] * d[j + 2];
      }
    }
  }

  solve(index: number, most: number): Influence[] {
    const painted = influencesOf(this.candidates, this.vertices[index]);
    const sums = this.#sums.subarray(this.#stride * index);
    const { gram, size } = this.#solver;
    const trace = painted.reduce((sum, _, i) => sum + sums[(i * (i + 3)) / 2], 0);
    if (!(trace > 0 && trace < Infinity)) return painted;
    const squaredLength = painted.reduce((sum, [, weight]) => sum + weight * weight, 0);
    const mostRise = painted.slice(most).reduce((sum, [, weight]) => sum + weight, MOST_RISE);
    for (const strength of PULLS_TO_PAINTED) {
      for (let i = 0, at = 0; i < painted.length; i++) {
        for (let j = 0; j <= i; j++) {
          // For weights that sum to 1, |w − painted|² is this quadratic form. The ridge keeps it positive definite.
          const pull = (i === j ? 1 + 1e-4 : 0) - painted[i][1] - painted[j][1] + squaredLength;
          gram[size * i + j] = sums[at++] / trace + strength * pull;
        }
      }
      const weights = this.#solver.solve(painted.length, most);
      if (painted.every(([, weight], i) => weights[i] <= weight + mostRise)) {
        return painted.map(([joint], i) => [joint, weights[i]]);
      }
    }
    return painted;
  }
}

/** For each vertex, the second fit's weights where `prefers` says so, and otherwise the first's. */
function merge(first: MeasuredWeights, second: MeasuredWeights, prefers: (vertex: number) => boolean): MeasuredWeights {
  const fitOf = (vertex: number): MeasuredWeights => (prefers(vertex) ? second : first);
  return {
    weights: packWeights(first.errors.length, Infinity, (vertex) => influencesOf(fitOf(vertex).weights, vertex)),
    errors: first.errors.map((_, vertex) => fitOf(vertex).errors[vertex]),
  };
}

/** The heaviest candidates, or the current weights where those do as well, and each frame's error with the former. */
function startingWeights(motion: SkinMotion, candidates: JointWeights, settings: WeightSettings) {
  const { maxInfluences, bound, current, progress } = settings;
  const all = Uint32Array.from({ length: motion.vertexCount }, (_, vertex) => vertex);
  const paintedWeights = heaviest(candidates, maxInfluences);
  const keptWeights = current ? heaviest(current, maxInfluences) : paintedWeights;
  const differing = all.filter((vertex) => current && !isSameVertex(paintedWeights, keptWeights, vertex));
  const [ofPainted, ofKept] = [new TargetTable(paintedWeights, all), new TargetTable(keptWeights, differing)];
  const frameErrors = new Float32Array(motion.frameCount);
  for (let index = 0; index < motion.frameCount; index++) {
    const frame = motion.at(index);
    frameErrors[index] = ofPainted.measure(frame, index);
    ofKept.measure(frame, index);
    progress?.("Measuring the skin", index + 1, motion.frameCount);
  }
  const painted = { weights: paintedWeights, errors: Float32Array.from(all, (vertex) => ofPainted.errorOf(vertex)) };
  const kept = { weights: keptWeights, errors: painted.errors.slice() };
  for (const [index, vertex] of differing.entries()) kept.errors[vertex] = ofKept.errorOf(index);
  const keeps = (vertex: number): boolean =>
    kept.errors[vertex] <= Math.max(bound, painted.errors[vertex] / MOST_ERROR_LEFT);
  return { start: merge(painted, kept, keeps), frameErrors, errorsBefore: kept.errors };
}

/** At most `maxInfluences` weights for each vertex. None ends further off than with its heaviest candidates. */
export function fitWeights(motion: SkinMotion, candidates: JointWeights, settings: WeightSettings): FittedWeights {
  const { maxInfluences, bound, progress } = settings;
  const { start, frameErrors, errorsBefore } = startingWeights(motion, candidates, settings);
  const countOf = (vertex: number): number => candidates.offsets[vertex + 1] - candidates.offsets[vertex];
  const vertices = verticesOver(start.errors, bound).filter((vertex) => countOf(vertex) > 1);
  if (vertices.length === 0) return { ...start, errorsBefore };

  const equations = new NormalEquations(heaviest(candidates, maxInfluences + SPARE_CANDIDATES), vertices);
  const poses = posesToFit(frameErrors);
  for (const frame of poses) equations.add(motion.at(frame));
  const indexOf = new Int32Array(motion.vertexCount).fill(-1);
  for (const [index, vertex] of vertices.entries()) indexOf[vertex] = index;
  const weights = packWeights(motion.vertexCount, maxInfluences, (vertex) =>
    indexOf[vertex] < 0 ? [] : equations.solve(indexOf[vertex], maxInfluences),
  );
  const gains = (errors: Float32Array, vertex: number): boolean =>
    weights.offsets[vertex + 1] > weights.offsets[vertex] &&
    errors[vertex] <= Math.max(bound, MOST_ERROR_LEFT * start.errors[vertex]);
  const isOverLimit = (vertex: number): boolean => countOf(vertex) > maxInfluences;
  const beats = (errors: Float32Array, other: Float32Array): boolean =>
    largest(errors.map((error, vertex) => (gains(errors, vertex) ? error : start.errors[vertex]))) <=
    Math.max(bound, GAIN_OVER_PAINTED * largest(other));
  // Weights that fail on the fit's own poses need not be measured on all.
  const onPoses = {
    vertexCount: motion.vertexCount,
    frameCount: poses.length,
    at: (pose: number) => motion.at(poses[pose]),
  };
  if (!vertices.some(isOverLimit) && !beats(skinErrors(onPoses, weights), start.errors))
    return { ...start, errorsBefore };

  const refitted = { weights, errors: skinErrors(motion, weights, progress) };
  const needed = merge(start, refitted, (vertex) => isOverLimit(vertex) && gains(refitted.errors, vertex));
  if (!beats(refitted.errors, needed.errors)) return { ...needed, errorsBefore };
  return { ...merge(start, refitted, (vertex) => gains(refitted.errors, vertex)), errorsBefore };
}
