// Shape keys with morph targets, each compared at full value. A game can drive one that no action keys.
import { type Mat4, transformPoints } from "../../../core/math/matrix.js";
import type { KeyOffsets, Mesh, ShapeKey } from "../../../core/model/mesh.js";
import { NONE } from "../../../core/model/skeleton.js";
import { addOffsets, keyOffsets } from "../../../runtime/skin/shape-keys.js";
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

/** The two sides once their joints, meshes and shape keys are paired. Their clips are paired from this. */
export interface PairedAtRest extends Sides {
  /** For each bone, its joint or NONE. */
  readonly jointOf: Int32Array;
  readonly meshes: readonly PairedMesh[];
  readonly shapeKeys: readonly PairedShapeKey[];
}

/** One side's mesh, with room for what one key at a time adds to each vertex, in the world. */
class KeySide {
  readonly offsets: Float32Array;
  /** The pairs that each vertex is in, as linked lists. */
  readonly #first: Int32Array;
  readonly #next: Int32Array;
  readonly #axes: Mat4;
  #vertices: Uint32Array = new Uint32Array(0);

  constructor(
    private readonly mesh: Mesh,
    toWorld: Mat4,
    paired: Uint32Array,
  ) {
    this.offsets = new Float32Array(3 * mesh.vertexCount);
    this.#axes = toWorld.slice().fill(0, 12, 15);
    this.#first = new Int32Array(mesh.vertexCount).fill(NONE);
    this.#next = new Int32Array(paired.length);
    for (let pair = 0; pair < paired.length; pair++) {
      this.#next[pair] = this.#first[paired[pair]];
      this.#first[paired[pair]] = pair;
    }
  }

  hold(key: ShapeKey | undefined): void {
    for (const vertex of this.#vertices) this.offsets.fill(0, 3 * vertex, 3 * vertex + 3);
    const { vertices, vectors } = key ? keyOffsets(this.mesh, key) : NO_OFFSETS;
    const inWorld = new Float32Array(vectors.length);
    transformPoints(inWorld, vectors, this.#axes);
    addOffsets(this.offsets, { vertices, vectors: inWorld }, 1);
    this.#vertices = vertices;
  }

  forEachMovedPair(visit: (pair: number) => void): void {
    for (const vertex of this.#vertices)
      for (let pair = this.#first[vertex]; pair !== NONE; pair = this.#next[pair]) visit(pair);
  }
}

const NO_OFFSETS: KeyOffsets = { vertices: new Uint32Array(0), vectors: new Float32Array(0) };

/** How far the keys that the two sides hold are apart at most, and at which of the source's vertices. */
function difference(ours: KeySide, theirs: KeySide, { own, partners }: VertexPairs): { error: number; vertex: number } {
  let [worst, vertex] = [0, 0];
  const measure = (pair: number): void => {
    let square = 0;
    for (let axis = 0; axis < 3; axis++)
      square += (ours.offsets[3 * partners[pair] + axis] - theirs.offsets[3 * own[pair] + axis]) ** 2;
    if (square > worst) [worst, vertex] = [square, partners[pair]];
  };
  ours.forEachMovedPair(measure);
  theirs.forEachMovedPair(measure);
  return { error: Math.sqrt(worst), vertex };
}

/** A target of another name is the key's if it is off by less than this share of the key's reach. */
const ALIKE = 0.05;

function pairKeys({ mesh: exported, toWorld }: PairedMesh, pairs: VertexPairs, sides: Sides): PairedShapeKey[] {
  const { source, rebound = source } = pairs;
  const { tolerance } = sides.tolerances;
  if (source.shapeKeys.length < 2) return [];
  const ours = new KeySide(source, sides.source.meshToWorld(source), pairs.partners);
  const theirs = new KeySide(exported, toWorld, pairs.own);
  const against = (target?: ShapeKey): ReturnType<typeof difference> => {
    theirs.hold(target);
    return difference(ours, theirs, pairs);
  };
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
    ours.hold(rebound.shapeKeys[source.shapeKeys.indexOf(key)]);
    const whole = against();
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
