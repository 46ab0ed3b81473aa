// Meshes that meet along a seam are fitted as one surface, so that the fit treats both sides of the seam alike.

import { DisjointSets } from "../../../core/math/disjoint-sets.js";
import { createMatrix, type Mat4 } from "../../../core/math/matrix.js";
import { type BakedMesh, type JointWeights, jointsOf } from "../scene.js";
import { influencesOf, packWeights } from "../weights.js";
import type { ShadedSurface } from "./normal-offsets.js";

// What a skin is fitted to: frames that are asked for one at a time, so that memory does not grow with their number.

/** One frame of a mesh. The next call of `SkinMotion.at` may overwrite it. */
export interface SkinFrame {
  /** For each joint, 16 numbers: from the bind pose to the world. */
  readonly palette: Float64Array;
  /** The bind positions, with the mesh's own morph targets mixed in. */
  readonly positions: Float32Array;
  /** Where the vertices should be, in the world. */
  readonly wanted: Float32Array;
}

/** The frames of all clips, end to end. A fit goes through them several times, in rising order. */
export interface SkinMotion {
  readonly vertexCount: number;
  readonly frameCount: number;
  at(frame: number): SkinFrame;
}

/** The vertices whose error is over the bound, in rising order. */
export function verticesOver(errors: Float32Array, bound: number): Uint32Array {
  return Uint32Array.from(errors.keys()).filter((vertex) => errors[vertex] > bound);
}

export const largest = (values: Float32Array): number => values.reduce((most, value) => Math.max(most, value), 0);

/** A mesh as a file holds it, beside where its vertices should be. */
export interface SkinToFit extends Pick<BakedMesh, "positions" | "normals" | "triangles"> {
  /** The source's weights, which the fit chooses among. A rigid mesh has one joint, which is its own node. */
  readonly painted: JointWeights;
  /** The file's weights, which a vertex keeps unless others do better. */
  readonly current?: JointWeights;
  readonly isRigid?: boolean;
  /** Plays a frame. The result lasts until the next call, for this mesh or another. */
  at(frame: number): Pick<SkinFrame, "positions" | "wanted"> & { skinMatrix(out: Mat4, joint: number): void };
}

/** Vertices are in the same place if they round alike to this share of the rig's size. */
const SAME_POSITION = 1e-6;
/** A fit goes through the frames several times, so a surface keeps them up to this many bytes. */
const MOST_FRAME_BYTES = 32 * 2 ** 20;

/** The meshes in groups, so that any two skins with a vertex in the same place are in one group. */
export function bySeam<Skin extends SkinToFit>(skins: readonly Skin[], size: number): Skin[][] {
  const groups = new DisjointSets(skins.length);
  const owners = new Map<string, number>();
  for (const [index, skin] of skins.entries()) {
    if (skins.length === 1 || skin.isRigid) continue;
    const cells = Array.from(skin.at(0).wanted, (value) => Math.round(value / (SAME_POSITION * size)));
    for (let at = 0; at < cells.length; at += 3) {
      const key = `${cells[at]} ${cells[at + 1]} ${cells[at + 2]}`;
      groups.join(index, owners.get(key) ?? index);
      owners.set(key, index);
    }
  }
  const groupOf = skins.map((_, index) => groups.find(index));
  return [...new Set(groupOf)].map((group) => skins.filter((_, index) => groupOf[index] === group));
}

/** Its vertices are those of its meshes, end to end. So are its joints, of which it has only those with weights. */
export class SkinSurface implements SkinMotion {
  readonly vertexCount: number;
  readonly members: readonly { skin: SkinToFit; first: number; count: number; joints: Map<number, number> }[];
  readonly #jointCount: number;
  readonly #kept: SkinFrame[] | undefined;
  #last: SkinFrame | undefined;

  constructor(
    skins: readonly SkinToFit[],
    readonly frameCount: number,
  ) {
    let [vertexCount, jointCount] = [0, 0];
    this.members = skins.map((skin) => {
      const used = new Set([...jointsOf(skin.painted), ...jointsOf(skin.current ?? skin.painted)]);
      const count = skin.positions.length / 3;
      vertexCount += count;
      const joints = new Map(Array.from(used, (joint) => [joint, jointCount++]));
      return { skin, first: vertexCount - count, count, joints };
    });
    this.vertexCount = vertexCount;
    this.#jointCount = jointCount;
    this.#kept = frameCount * (24 * vertexCount + 128 * jointCount) <= MOST_FRAME_BYTES ? [] : undefined;
  }

  /** One of each mesh's sets of weights, by the surface's vertices and joints. */
  joined(weightsOf: (skin: SkinToFit) => JointWeights): JointWeights {
    const memberOf = this.members.flatMap((member) => new Array<typeof member>(member.count).fill(member));
    return packWeights(this.vertexCount, Infinity, (vertex) => {
      const { skin, first, joints } = memberOf[vertex];
      return influencesOf(weightsOf(skin), vertex - first).map(([joint, weight]) => [joints.get(joint) ?? 0, weight]);
    });
  }

  shaded(): ShadedSurface {
    const [positions, normals] = [new Float32Array(3 * this.vertexCount), new Float32Array(3 * this.vertexCount)];
    const triangles = this.members.flatMap(({ skin, first }) => {
      positions.set(skin.positions, 3 * first);
      normals.set(skin.normals ?? [], 3 * first);
      return Array.from(skin.triangles ?? [], (vertex) => first + vertex);
    });
    return { positions, normals, triangles: Uint32Array.from(triangles) };
  }

  at(index: number): SkinFrame {
    if (this.#kept?.[index]) return this.#kept[index];
    const frame = this.#last ?? {
      palette: new Float64Array(16 * this.#jointCount),
      positions: new Float32Array(3 * this.vertexCount),
      wanted: new Float32Array(3 * this.vertexCount),
    };
    for (const { skin, first, joints } of this.members) {
      const { positions, wanted, skinMatrix } = skin.at(index);
      frame.positions.set(positions, 3 * first);
      frame.wanted.set(wanted, 3 * first);
      for (const [joint, place] of joints) {
        skinMatrix(matrix, joint);
        frame.palette.set(matrix, 16 * place);
      }
    }
    if (this.#kept) this.#kept[index] = frame;
    else this.#last = frame;
    return frame;
  }
}

const matrix = createMatrix();
