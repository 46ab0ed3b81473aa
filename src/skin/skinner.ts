import { mat4 } from "gl-matrix";
import type { Space } from "../../schemas/expected.js";
import { createMatrix, invert, transformPoints } from "../math/matrix.js";
import type { FrameState, Pose } from "../model/frame.js";
import type { Mesh } from "../model/mesh.js";
import { ARMATURE, type Rig } from "../model/rig.js";

/** Flat x, y, z arrays that the skinner's next call overwrites. */
export interface SkinnedMesh {
  readonly positions: Float32Array;
  /** If they were asked for and the mesh has them. */
  readonly normals: Float32Array | undefined;
}

/** Deforms one mesh, frame after frame. */
export class Skinner {
  readonly #positions: Float32Array;

  constructor(
    readonly rig: Rig,
    readonly mesh: Mesh,
  ) {
    this.#positions = new Float32Array(mesh.positions.length);
  }

  skin(_state: FrameState, pose: Pose, space: Space, _withNormals: boolean): SkinnedMesh {
    const meshToSpace = createMatrix();
    if (space === "armature") invert(meshToSpace, pose.objectToWorld.at[ARMATURE]);
    if (space !== "object") mat4.multiply(meshToSpace, meshToSpace, pose.objectToWorld.at[this.mesh.object]);
    transformPoints(this.#positions, this.mesh.positions, meshToSpace);
    return { positions: this.#positions, normals: undefined };
  }
}
