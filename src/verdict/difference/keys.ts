// The layer of keys: each joint, rigid mesh and morph weight through one clip, beside what the source wants of it.
import { mat4 } from "gl-matrix";
import { longestAxis } from "../../core/math/axes.js";
import { createMatrix, type Mat4 } from "../../core/math/matrix.js";
import type { FrameState } from "../../core/model/frame.js";
import { reserveMemory } from "../../core/model/memory.js";
import type { ShapeKey } from "../../core/model/mesh.js";
import type { Moment } from "../../core/model/motion.js";
import { distanceAt } from "../../runtime/compare/differences.js";
import type { Player } from "../../runtime/evaluate/player.js";
import { shapeValue } from "../../runtime/skin/shape-keys.js";
import type { NodeTree } from "./nodes.js";

/** Something that a clip can key. A morph weight is handled as a node that moves along X, so one code serves both. */
export interface Keyable {
  readonly kind: "bone" | "object" | "shape_key";
  /** The source's name. */
  readonly name: string;
  /** NONE for a shape key. */
  readonly node: number;
  /** For a node, how far what it carries lies from its origin, in its own units. For a key, how far it moves a vertex. */
  readonly reach: number;
  readonly shapeKey?: { readonly key: ShapeKey; readonly target: ShapeKey };
}

/** Writes a keyable's value for the moment that the tree holds: the export's, or with `source` the wanted one. */
export function readValue(out: Mat4, { node, shapeKey }: Keyable, tree: NodeTree, source?: FrameState): Mat4 {
  if (!shapeKey) return mat4.copy(out, (source ? tree.wanted : tree.found).at[node]) as Mat4;
  mat4.identity(out);
  out[12] = source
    ? shapeValue(shapeKey.key, source.channels)
    : shapeValue(shapeKey.target, tree.played.state.channels);
  return out;
}

/** One keyable on each frame of a clip. Files hold float32, so that is enough here. */
export class KeySeries {
  readonly #values: Float32Array;
  /** On each frame, the length in the world of one unit of the parent. */
  readonly units: Float32Array;
  /** The largest distance between the found and the wanted value, and the index of its frame. */
  error = 0;
  worst = 0;

  constructor(
    readonly keyable: Keyable,
    frames: number,
  ) {
    this.#values = new Float32Array(32 * frames);
    this.units = new Float32Array(frames);
  }

  #read(out: Mat4, start: number): Mat4 {
    for (let i = 0; i < 16; i++) out[i] = this.#values[start + i];
    return out;
  }

  found(at: number, out = createMatrix()): Mat4 {
    return this.#read(out, 32 * at);
  }

  wanted(at: number, out = createMatrix()): Mat4 {
    return this.#read(out, 32 * at + 16);
  }

  /** About how far, in the world, the change from one value to another moves what the keyable carries. */
  distance(at: number, a: Mat4, b: Mat4): number {
    const ofAxes = Math.max(distanceAt(a, b, 0), distanceAt(a, b, 4), distanceAt(a, b, 8));
    return this.units[at] * (distanceAt(a, b, 12) + this.keyable.reach * ofAxes);
  }

  set(at: number, found: Mat4, wanted: Mat4, unit: number): void {
    this.#values.set(found, 32 * at);
    this.#values.set(wanted, 32 * at + 16);
    this.units[at] = unit;
    const error = this.distance(at, found, wanted);
    if (error > this.error) [this.error, this.worst] = [error, at];
  }
}

/** One frame on both sides. Where the clip does not reach, there is no `exported`, and nothing is taken to differ. */
export interface ClipFrame {
  readonly source: Moment;
  readonly exported: Moment | undefined;
}

const [found, wanted] = [createMatrix(), createMatrix()];

export function compareKeys(
  tree: NodeTree,
  source: Player,
  keyables: readonly Keyable[],
  frames: readonly ClipFrame[],
): KeySeries[] {
  reserveMemory("Comparing keys", 140 * frames.length * keyables.length);
  const all = keyables.map((keyable) => new KeySeries(keyable, frames.length));
  for (const [at, frame] of frames.entries()) {
    source.evaluate(frame.source);
    tree.play(frame.exported ?? {});
    tree.want(source.pose);
    for (const series of all) {
      const { keyable } = series;
      const unit = keyable.shapeKey ? keyable.reach : longestAxis(tree.above(keyable.node, tree.wantedWorld.at));
      readValue(wanted, keyable, tree, source.state);
      series.set(at, frame.exported ? readValue(found, keyable, tree) : wanted, wanted, unit);
    }
  }
  return all;
}
