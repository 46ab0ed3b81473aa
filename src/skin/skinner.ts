import { mat4 } from "gl-matrix";
import type { Space } from "../../schemas/expected.js";
import { createMatrix, type Mat4 } from "../math/matrix.js";
import type { FrameState, Pose } from "../model/frame.js";
import type { Mesh } from "../model/mesh.js";
import type { Rig } from "../model/rig.js";
import { Deformations } from "./deformations.js";
import { applyMask, normalizeNormals } from "./finishing.js";
import { InfluenceResolver, type Influences } from "./influences.js";
import { type Method, PALETTE_STRIDES, PLAIN_KERNELS } from "./kernels.js";
import { modifierMask } from "./masks.js";
import { fillPalette } from "./palette.js";
import { createPlacement, normalMatrix, type Placement, placeMesh } from "./placement.js";
import { ShapeMixer } from "./shape-keys.js";

/** Flat x, y, z arrays that the skinner's next call overwrites. They may be views of a larger buffer. */
export interface SkinnedMesh {
  readonly positions: Float32Array;
  /** If they were asked for and the mesh has them. */
  readonly normals: Float32Array | undefined;
}

const forPoints = createPlacement();
const forNormals = createPlacement();
const unmoved = createMatrix();

function methodOf({ rules }: Rig, { modifier }: Mesh): Method {
  if (!modifier?.preservesVolume) return "linear";
  return rules.separateVolumeScale ? "volumeApart" : "volume";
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
  readonly #positions: Float32Array;
  readonly #deformations: Deformations;
  readonly #palette: Float32Array;
  #influences: Influences | undefined;
  #normals: Float32Array | undefined;

  constructor(
    readonly rig: Rig,
    readonly mesh: Mesh,
  ) {
    this.#method = methodOf(rig, mesh);
    this.#shapes = new ShapeMixer(mesh);
    this.#resolver = new InfluenceResolver(rig, mesh);
    this.#mask = modifierMask(mesh);
    this.#positions = new Float32Array(mesh.positions.length);
    this.#deformations = new Deformations(rig, mesh, this.#resolver.deformers);
    this.#palette = new Float32Array(16 + PALETTE_STRIDES[this.#method] * this.#resolver.deformers.length);
  }

  skin(state: FrameState, pose: Pose, space: Space, withNormals: boolean): SkinnedMesh {
    const { meshToArmature, armatureToSpace } = placeMesh(forPoints, this.mesh, pose, space);
    const influences = this.#resolve(this.#shapes.mix(state.channels), meshToArmature);
    this.#deformations.update(state, pose);
    this.#run(this.#positions, this.#shapes.positions, influences, forPoints);
    const given = withNormals ? this.mesh.normals : undefined;
    if (!given) return { positions: this.#positions, normals: undefined };

    // As in engines, a normal goes through the bones' own matrices, and through a placement's inverse transpose.
    normalMatrix(forNormals.meshToArmature, meshToArmature);
    normalMatrix(forNormals.armatureToSpace, armatureToSpace);
    this.#normals ??= new Float32Array(given.length);
    this.#run(this.#normals, given, influences, forNormals);
    normalizeNormals(this.#normals, given);
    return { positions: this.#positions, normals: this.#normals };
  }

  #resolve(reshaped: boolean, meshToArmature: Mat4): Influences {
    const moved = this.#resolver.isSpatial && (reshaped || !isSamePlace(meshToArmature, this.#resolvedAt));
    if (this.#influences && !moved) return this.#influences;
    this.#resolvedAt.set(meshToArmature);
    this.#influences = this.#resolver.resolve(this.#shapes.positions, meshToArmature);
    return this.#influences;
  }

  #run(out: Float32Array, points: Float32Array, influences: Influences, placement: Placement): void {
    fillPalette(this.#palette, this.#method, this.#deformations, placement, placement === forNormals);
    PLAIN_KERNELS[this.#method](out, points, influences, this.#palette);
    if (!this.#mask) return;
    mat4.multiply(unmoved, placement.armatureToSpace, placement.meshToArmature);
    applyMask(out, points, this.#mask, unmoved);
  }
}
