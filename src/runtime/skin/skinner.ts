import { mat4 } from "gl-matrix";
import { createMatrix, type Mat4 } from "../../core/math/matrix.js";
import type { FrameState, Pose } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Rig } from "../../core/model/rig.js";
import { Deformations } from "./deformations.js";
import { InfluenceResolver, type Influences } from "./influences.js";
import { type Method, PALETTE_STRIDES } from "./kernels.js";
import { fillPalette } from "./palette.js";
import { createPlacement, normalMatrix, type OutputSpace, type Placement, placeMesh } from "./placement.js";
import { ShapeMixer } from "./shape-keys.js";
import { modifierMask } from "./vertex-weights.js";
import { type Vectors, Workspace } from "./workspace.js";

/** Takes each skinned point back towards `unmoved × point`, by one less its weight in the mask. */
function applyMask(skinned: Float32Array, points: Float32Array, mask: Float32Array, unmoved: Mat4): void {
  for (let vertex = 0, at = 0; vertex < mask.length; vertex++, at += 3) {
    const weight = mask[vertex];
    if (weight === 1) continue;
    for (let c = 0; c < 3; c++) {
      const start =
        unmoved[c] * points[at] + unmoved[4 + c] * points[at + 1] + unmoved[8 + c] * points[at + 2] + unmoved[12 + c];
      skinned[at + c] = start + weight * (skinned[at + c] - start);
    }
  }
}

/** Takes each vector back towards its linearly skinned one, by one less its share. */
function mixWithLinear(skinned: Float32Array, linear: Float32Array, shares: ArrayLike<number>): void {
  for (let at = 0; at < skinned.length; at++) {
    skinned[at] = linear[at] + shares[Math.floor(at / 3)] * (skinned[at] - linear[at]);
  }
}

const squaredLength = (v: Float32Array, at: number): number => v[at] ** 2 + v[at + 1] ** 2 + v[at + 2] ** 2;

/** Gives each normal length 1. One that was scaled to nothing keeps the direction that it was given with. */
function normalizeNormals(skinned: Float32Array, given: Float32Array): void {
  for (let at = 0; at < skinned.length; at += 3) {
    const source = squaredLength(skinned, at) > 0 ? skinned : given;
    const factor = 1 / (Math.sqrt(squaredLength(source, at)) || 1);
    for (let c = 0; c < 3; c++) skinned[at + c] = factor * source[at + c];
  }
}

/** Flat x, y, z arrays that the skinner's next call overwrites. They are views of a larger buffer: copy, never transfer. */
export interface SkinnedMesh {
  readonly positions: Float32Array;
  /** If they were asked for and the mesh has them. */
  readonly normals: Float32Array | undefined;
  /** True spares the caller a search for numbers that have overflowed. */
  readonly surelyFinite: boolean;
}

const forPoints = createPlacement();
const forNormals = createPlacement();
const unmoved = createMatrix();

function methodOf({ rules }: Rig, { modifier }: Mesh): Method {
  if (!modifier?.preservesVolume) return "linear";
  return rules.separateVolumeScale || modifier.scalesInMeshSpace ? "volumeApart" : "volume";
}

/** A mesh that moves with its armature has the same place in it, but for rounding. */
function isSamePlace(a: Mat4, b: Mat4): boolean {
  for (let i = 0; i < 16; i++) if (!(Math.abs(a[i] - b[i]) < 1e-12)) return false;
  return true;
}

/** Deforms one mesh, frame after frame. */
export class Skinner {
  readonly #method: Method;
  readonly #shapes: ShapeMixer;
  readonly #resolver: InfluenceResolver;
  readonly #resolvedAt = createMatrix();
  readonly #mask: Float32Array | undefined;
  readonly #deformations: Deformations;
  /** For a mesh that mixes linear skinning with Preserve Volume. */
  readonly #mix: { readonly linear: Skinner; readonly shares: ArrayLike<number> } | undefined;
  #workspace: Workspace | undefined;

  constructor(
    readonly rig: Rig,
    readonly mesh: Mesh,
  ) {
    this.#method = methodOf(rig, mesh);
    this.#shapes = new ShapeMixer(mesh);
    this.#resolver = new InfluenceResolver(rig, mesh);
    this.#mask = modifierMask(mesh);
    this.#deformations = new Deformations(rig, mesh, this.#resolver.deformers);
    const { modifier } = mesh;
    if (modifier?.preservesVolume && modifier.volumeShares?.length === mesh.vertexCount) {
      const linear = new Skinner(rig, { ...mesh, modifier: { ...modifier, preservesVolume: false } });
      this.#mix = { linear, shares: modifier.volumeShares };
    }
  }

  skin(state: FrameState, pose: Pose, space: OutputSpace, withNormals: boolean): SkinnedMesh {
    const skinned = this.#skinByMethod(state, pose, space, withNormals);
    if (!this.#mix) return skinned;
    const linear = this.#mix.linear.skin(state, pose, space, withNormals);
    mixWithLinear(skinned.positions, linear.positions, this.#mix.shares);
    if (skinned.normals && linear.normals) {
      mixWithLinear(skinned.normals, linear.normals, this.#mix.shares);
      normalizeNormals(skinned.normals, linear.normals);
    }
    return { ...skinned, surelyFinite: false };
  }

  #skinByMethod(state: FrameState, pose: Pose, space: OutputSpace, withNormals: boolean): SkinnedMesh {
    const { meshToArmature, armatureToSpace } = placeMesh(forPoints, this.mesh, pose, space, this.rig.rules);
    const remapped = this.#deformations.update(state, pose);
    const work = this.#prepare(state, meshToArmature, remapped);
    const surelyFinite = this.#run(work, work.points, forPoints);
    if (!withNormals || !this.mesh.normals) return { positions: work.points.skinned, normals: undefined, surelyFinite };

    // As in engines, a normal goes through the bones' own matrices, and through a placement's inverse transpose.
    normalMatrix(forNormals.meshToArmature, meshToArmature);
    normalMatrix(forNormals.armatureToSpace, armatureToSpace);
    const bothFinite = this.#run(work, work.normals, forNormals) && surelyFinite;
    normalizeNormals(work.normals.skinned, work.normals.given);
    return { positions: work.points.skinned, normals: work.normals.skinned, surelyFinite: bothFinite };
  }

  /** Brings the workspace's points and influences up to date. Most frames change neither. */
  #prepare(state: FrameState, meshToArmature: Mat4, remapped: boolean): Workspace {
    const resolver = this.#resolver;
    const reshaped = this.#shapes.mix(state.channels);
    const { positions } = this.#shapes;
    const work = this.#workspace;
    if (!work || remapped || (resolver.isSpatial && !isSamePlace(meshToArmature, this.#resolvedAt))) {
      this.#resolvedAt.set(meshToArmature);
      return this.#load(resolver.resolve(positions, meshToArmature));
    }
    if (!reshaped) return work;
    if (resolver.isSpatial) return this.#load(resolver.revise(positions, work.points.given, meshToArmature));
    work.set(work.points, positions);
    return work;
  }

  #load(influences: Influences): Workspace {
    const { deformers, indices } = influences;
    const { vertexCount, normals } = this.mesh;
    let work = this.#workspace;
    if (!work || work.indices.length < indices.length) {
      work = new Workspace(this.#method, {
        vertices: vertexCount,
        normals: normals ? vertexCount : 0,
        // Influences that have outgrown their room once will do so again.
        influences: work ? Math.ceil(1.5 * indices.length) : indices.length,
        palette: 16 + PALETTE_STRIDES[this.#method] * deformers.length,
      });
      this.#workspace = work;
    }
    work.setInfluences(influences);
    work.set(work.points, this.#shapes.positions);
    if (normals) work.set(work.normals, normals);
    return work;
  }

  #run(work: Workspace, vectors: Vectors, placement: Placement): boolean {
    fillPalette(work.palette, this.#method, this.#deformations, placement, placement === forNormals);
    const surelyFinite = work.skin(vectors);
    if (!this.#mask) return surelyFinite;
    mat4.multiply(unmoved, placement.armatureToSpace, placement.meshToArmature);
    applyMask(vectors.skinned, vectors.given, this.#mask, unmoved);
    return false;
  }
}
