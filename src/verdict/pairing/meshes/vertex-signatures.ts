// What tells apart vertices that lie at one place: their weights, then their shape keys.

import type { Mesh } from "../../../core/model/mesh.js";
import { NONE } from "../../../core/model/skeleton.js";
import { addOffsets } from "../../../runtime/skin/shape-keys.js";
import type { BindPose } from "../bind-pose.js";

/** A number from -1 to 1 that depends only on the seed. */
function scatter(seed: number): number {
  const mixed = Math.imul(seed + 1, 0x9e3779b1);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return Math.imul(again ^ (again >>> 13), 0xc2b2ae35) / 2 ** 31;
}

/** Scratch with an entry for NONE and for each bone that has been met. It holds zeros between calls. */
const byBone: number[] = [0];

/** A mesh's weights, normalised and in terms of the rig's bones. */
export class VertexSignatures {
  readonly #offsets: Uint32Array;
  readonly #bones: Int32Array;
  readonly #shares: Float32Array;
  /** For each vertex, a mix of its shape keys' offsets, in the mesh's space. */
  readonly morphs: Float32Array | undefined;

  /** `boneOf` gives the rig's bone for one of the mesh's own rig. `keys` numbers the shape keys that both sides have. */
  constructor(mesh: Mesh, side: BindPose, boneOf = (bone: number) => bone, keys?: ReadonlyMap<string, number>) {
    const { vertexCount, weights, groupBones, modifier } = mesh;
    const { deforms } = side.rig.skeleton;
    const carrier = side.carrierOf(mesh);
    const ofGroup = modifier
      ? groupBones.map((bone) => (deforms[bone] ? boneOf(bone) : NONE))
      : [carrier === NONE ? NONE : boneOf(carrier)];
    for (const bone of ofGroup) while (byBone.length <= bone + 1) byBone.push(0);
    if (modifier) {
      this.#offsets = weights.offsets;
      this.#bones = new Int32Array(weights.groups.length).map((_, i) => ofGroup[weights.groups[i]]);
      this.#shares = weights.values.map((value, i) => (this.#bones[i] === NONE ? 0 : Math.max(value, 0)));
    } else {
      const [bone] = ofGroup;
      this.#offsets = new Uint32Array(vertexCount + 1).map((_, vertex) => vertex);
      this.#bones = new Int32Array(vertexCount).fill(bone);
      this.#shares = new Float32Array(vertexCount).fill(bone === NONE ? 0 : 1);
    }
    for (let vertex = 0; vertex < vertexCount; vertex++) this.#normalize(vertex);
    this.morphs = keys?.size ? morphsOf(mesh, keys) : undefined;
  }

  #normalize(vertex: number): void {
    let sum = 0;
    for (let i = this.#offsets[vertex]; i < this.#offsets[vertex + 1]; i++) sum += this.#shares[i];
    for (let i = this.#offsets[vertex]; sum > 0 && i < this.#offsets[vertex + 1]; i++) this.#shares[i] /= sum;
  }

  /** One of three numbers, from -1 to 1, that are close for vertices with close weights. */
  signature(vertex: number, axis: number): number {
    let sum = 0;
    for (let i = this.#offsets[vertex]; i < this.#offsets[vertex + 1]; i++) {
      sum += this.#shares[i] * scatter(3 * this.#bones[i] + axis);
    }
    return sum;
  }

  /** The vertex's bones, each with its share of the weight. */
  influences(vertex: number): [bone: number, share: number][] {
    const found: [number, number][] = [];
    for (let i = this.#offsets[vertex]; i < this.#offsets[vertex + 1]; i++) {
      if (this.#shares[i] > 0) found.push([this.#bones[i], this.#shares[i]]);
    }
    return found;
  }

  /** How much of a vertex's weight would have to move for it to have that of the other mesh's vertex. */
  distanceTo(vertex: number, other: VertexSignatures, otherVertex: number): number {
    for (let i = this.#offsets[vertex]; i < this.#offsets[vertex + 1]; i++)
      byBone[this.#bones[i] + 1] += this.#shares[i];
    for (let i = other.#offsets[otherVertex]; i < other.#offsets[otherVertex + 1]; i++)
      byBone[other.#bones[i] + 1] -= other.#shares[i];
    return (this.#drain(vertex) + other.#drain(otherVertex)) / 2;
  }

  /** Clears the entries of the vertex's bones, and returns the sum of their magnitudes. */
  #drain(vertex: number): number {
    let sum = 0;
    for (let i = this.#offsets[vertex]; i < this.#offsets[vertex + 1]; i++) {
      sum += Math.abs(byBone[this.#bones[i] + 1]);
      byBone[this.#bones[i] + 1] = 0;
    }
    return sum;
  }
}

function morphsOf({ shapeKeys, positions }: Mesh, keys: ReadonlyMap<string, number>): Float32Array {
  const morphs = new Float32Array(positions.length);
  for (const key of shapeKeys.slice(1)) {
    const number = keys.get(key.name);
    if (number !== undefined) addOffsets(morphs, key.offsets, scatter(number));
  }
  return morphs;
}
