// Shape keys with morph targets, each compared at full value. A game can drive one that no action keys.
import { type Mat4, transformPoints } from "../../../core/math/matrix.js";
import type { Mesh, ShapeKey } from "../../../core/model/mesh.js";
import { maskWeights } from "../../../runtime/skin/masks.js";
import type { Sides } from "../sides.js";
import type { PairedMesh, VertexPairs } from "./pair-vertices.js";

export interface PairedShapeKey {
  readonly source: Mesh;
  readonly key: ShapeKey;
  readonly exported: Mesh;
  /** The exported mesh's shape key, if it has one for this. */
  readonly target: ShapeKey | undefined;
  readonly isRenamed: boolean;
  /** How far the key moves a vertex of this exported mesh at most, in the world. */
  readonly reach: number;
  /** How far the two keys are apart at most, and at which of the source's vertices. */
  readonly error: number;
  readonly vertex: number;
}

/** What a key adds at value 1 to each vertex, in the world. */
function offsetsOf(mesh: Mesh, { positions, relativeKey, group }: ShapeKey, toWorld: Mat4): Float32Array {
  const from = mesh.shapeKeys[relativeKey].positions;
  const mask = maskWeights(mesh, group);
  const offsets = new Float32Array(positions.length);
  for (let at = 0; at < offsets.length; at++)
    offsets[at] = (positions[at] - from[at]) * (mask ? mask[(at / 3) | 0] : 1);
  transformPoints(offsets, offsets, toWorld.slice().fill(0, 12, 15));
  return offsets;
}

/** Without `theirs`, how far `ours` reaches. */
function difference(
  ours: Float32Array,
  theirs: Float32Array | undefined,
  { own, partners }: VertexPairs,
): { error: number; vertex: number } {
  let [worst, vertex] = [0, 0];
  for (let i = 0; i < own.length; i++) {
    let square = 0;
    for (let axis = 0; axis < 3; axis++)
      square += (ours[3 * partners[i] + axis] - (theirs ? theirs[3 * own[i] + axis] : 0)) ** 2;
    if (square > worst) [worst, vertex] = [square, partners[i]];
  }
  return { error: Math.sqrt(worst), vertex };
}

/** A target of another name is the key's if it is off by less than this share of the key's reach. */
const ALIKE = 0.05;

function pairKeys({ mesh: exported, toWorld }: PairedMesh, pairs: VertexPairs, sides: Sides): PairedShapeKey[] {
  const { source } = pairs;
  const { tolerance } = sides.tolerances;
  const sourceToWorld = sides.source.meshToWorld(source);
  const targets = new Map(exported.shapeKeys.slice(1).map((target) => [target.name, target]));
  const byName = ({ name }: ShapeKey): ShapeKey | undefined =>
    sides
      .rename(name)
      .map((each) => targets.get(each))
      .find(Boolean);
  const keys = source.shapeKeys.slice(1).filter(({ muted }) => !muted);
  const free = new Set(targets.values());
  for (const key of keys) free.delete(byName(key) as ShapeKey);

  return keys.flatMap((key) => {
    const ours = offsetsOf(source, key, sourceToWorld);
    const whole = difference(ours, undefined, pairs);
    const against = (target: ShapeKey): typeof whole => difference(ours, offsetsOf(exported, target, toWorld), pairs);
    const named = byName(key);
    if (!named && whole.error <= tolerance) return [];
    const target = named ?? [...free].find((each) => against(each).error <= Math.max(tolerance, ALIKE * whole.error));
    free.delete(target as ShapeKey);
    const isRenamed = target !== named;
    return { source, key, exported, target, isRenamed, reach: whole.error, ...(target ? against(target) : whole) };
  });
}

/** One entry for each exported mesh that a key should move. */
export const pairShapeKeys = (meshes: readonly PairedMesh[], sides: Sides): PairedShapeKey[] =>
  meshes.flatMap((paired) => paired.pairs.flatMap((pairs) => pairKeys(paired, pairs, sides)));
