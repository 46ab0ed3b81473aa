// The offsets of every corrective at some vertices, and the errors that they leave, in the quads of `Residuals`.
import type { Progress } from "../../../core/model/progress.js";
import type { JointWeights } from "../scene.js";
import { quadIndex, quadLength, Residuals } from "./residuals.js";
import type { SkinFrame, SkinMotion } from "./surface.js";

/** It numbers the vertices by their place in the list. Without curves, it measures the skin alone. */
export class TargetTable {
  readonly #residuals: Residuals;
  /** For each vertex and target, x, y and z. */
  readonly #targets: Float32Array;
  /** For each vertex, its worst squared distance with no target, with the first, with the first two, and so on. */
  readonly #worst: Float32Array;
  readonly #keys: Float32Array;
  readonly #quads: number;

  constructor(
    weights: JointWeights,
    readonly vertices: Uint32Array,
    /** For each target, its weight on each frame. They are orthonormal. */
    readonly curves: readonly Float64Array[] = [],
  ) {
    const count = curves.length;
    const lengths = [3 * count, count + 1].map((width) => quadLength(vertices.length, width));
    this.#residuals = new Residuals(weights, vertices, [...lengths, count]);
    [this.#targets, this.#worst, this.#keys] = this.#residuals.extra;
    this.#quads = Math.ceil(vertices.length / 4);
  }

  offsetOf(vertex: number, target: number, axis: number): number {
    return this.#targets[quadIndex(vertex, 3 * this.curves.length) + 4 * (3 * target + axis)];
  }

  /** The vertex's worst distance in the world with the first `count` targets. */
  errorOf(vertex: number, count = 0): number {
    return Math.sqrt(this.#worst[quadIndex(vertex, this.curves.length + 1) + 4 * count]);
  }

  #keysAt(index: number): Float32Array {
    for (const [target, curve] of this.curves.entries()) this.#keys[target] = curve[index];
    return this.#keys;
  }

  /** Fits the targets in one pass over the frames, and measures them in another. */
  fill(motion: SkinMotion, progress?: Progress): void {
    for (let index = 0; index < motion.frameCount; index++) {
      this.#project(motion.at(index), index);
      progress?.("Fitting correctives", index + 1, motion.frameCount);
    }
    for (let index = 0; index < motion.frameCount; index++) {
      this.measure(motion.at(index), index);
      progress?.("Measuring correctives", index + 1, motion.frameCount);
    }
  }

  /** Adds the frame's offsets to each target. Over all frames, the sums are the least-squares fit. */
  #project(frame: SkinFrame, index: number): void {
    this.#residuals.unskin(frame);
    const { offsets, simd } = this.#residuals;
    const [targets, keys] = [this.#targets, this.#keysAt(index)];
    simd.projectFrame(targets.byteOffset, offsets.byteOffset, keys.byteOffset, this.#quads, keys.length);
  }

  /** Raises the errors to the frame's, as the targets are applied one after another. Gives the largest that is left. */
  measure(frame: SkinFrame, index: number): number {
    this.#residuals.skin(frame);
    const { skinned, simd } = this.#residuals;
    const [worst, targets, keys] = [this.#worst, this.#targets, this.#keysAt(index)];
    const addresses = [worst, skinned, targets, keys].map(({ byteOffset }) => byteOffset);
    return Math.sqrt(simd.measureFrame(...addresses, this.#quads, keys.length));
  }
}

/** Each vertex's greatest distance from where it should be, over all frames. */
export function skinErrors(motion: SkinMotion, weights: JointWeights, progress?: Progress): Float32Array {
  const all = Uint32Array.from({ length: motion.vertexCount }, (_, vertex) => vertex);
  const table = new TargetTable(weights, all);
  for (let index = 0; index < motion.frameCount; index++) {
    table.measure(motion.at(index), index);
    progress?.("Measuring the skin", index + 1, motion.frameCount);
  }
  return Float32Array.from(all, (vertex) => table.errorOf(vertex));
}
