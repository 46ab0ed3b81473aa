// How far the posed skin lies outside the hitboxes.
import { vec3 } from "gl-matrix";
import type { Stray } from "../../../schemas/hitboxes.js";
import { createMatrixList, createVector, invert, type MatrixList, multiplyAffine } from "../../core/math/matrix.js";
import type { Moment } from "../../core/model/motion.js";
import { ARMATURE } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { type Box, boxIndices } from "./fit-boxes.js";
import type { SkinPart } from "./skin.js";

const [point, nearest] = [createVector(), createVector()];

export class StrayMeter {
  /** The worst vertex of each box, and last, the worst of those that have no box. */
  readonly worst: Stray[];
  /** The largest share of the vertices that was outside in one pose. */
  outside = 0;
  readonly #boxToWorld: MatrixList;
  readonly #worldToBox: MatrixList;
  /** For each part of the skin, each vertex's box. */
  readonly #ownBoxes: Int32Array[];

  /** A vertex within `tolerance` of a box is inside it. */
  constructor(
    private readonly skin: readonly SkinPart[],
    private readonly boxes: readonly Box[],
    private readonly tolerance: number,
  ) {
    this.worst = Array.from({ length: boxes.length + 1 }, () => ({ distance: 0 }));
    this.#boxToWorld = createMatrixList(boxes.length);
    this.#worldToBox = createMatrixList(boxes.length);
    const indices = boxIndices(boxes);
    this.#ownBoxes = skin.map(({ bones }) => bones.map((bone) => indices.get(bone) ?? NONE));
  }

  /** Measures the pose that the evaluator holds. */
  add(evaluator: Evaluator, { motion, frame }: Moment): void {
    const { objectToWorld, boneToArmature } = evaluator.pose;
    for (const [box, { bone }] of this.boxes.entries()) {
      multiplyAffine(this.#boxToWorld.at[box], objectToWorld.at[ARMATURE], boneToArmature.at[bone]);
      invert(this.#worldToBox.at[box], this.#boxToWorld.at[box]);
    }
    let [strays, vertices] = [0, 0];
    for (const [part, { mesh }] of this.skin.entries()) {
      const { positions } = evaluator.skin(mesh.index, "world");
      vertices += mesh.vertexCount;
      for (let vertex = 0; vertex < mesh.vertexCount; vertex++) {
        const own = this.#ownBoxes[part][vertex];
        vec3.set(point, positions[3 * vertex], positions[3 * vertex + 1], positions[3 * vertex + 2]);
        const distance = this.#distanceToBoxes(own);
        if (!(distance > this.tolerance && distance < Infinity)) continue;
        strays++;
        const slot = own === NONE ? this.boxes.length : own;
        if (distance <= this.worst[slot].distance) continue;
        this.worst[slot] = { distance, mesh: mesh.name, vertex, action: motion?.name, frame };
      }
    }
    this.outside = Math.max(this.outside, strays / (vertices || 1));
  }

  /** Most vertices are in their own box, so that is tried first. */
  #distanceToBoxes(own: number): number {
    let least = own === NONE ? Infinity : this.#distanceTo(own);
    for (let box = 0; box < this.boxes.length && least > this.tolerance; box++) {
      least = Math.min(least, this.#distanceTo(box));
    }
    return least;
  }

  #distanceTo(box: number): number {
    const { min, max } = this.boxes[box];
    vec3.transformMat4(nearest, point, this.#worldToBox.at[box]);
    for (let axis = 0; axis < 3; axis++) nearest[axis] = Math.min(Math.max(nearest[axis], min[axis]), max[axis]);
    vec3.transformMat4(nearest, nearest, this.#boxToWorld.at[box]);
    return Math.sqrt(vec3.squaredDistance(nearest, point));
  }
}
