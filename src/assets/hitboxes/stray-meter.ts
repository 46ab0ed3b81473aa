// How far the posed skin lies outside the hitboxes.
import { vec3 } from "gl-matrix";
import type { Stray } from "../../../schemas/hitboxes.js";
import { sumOf } from "../../core/math/lists.js";
import { createMatrixList, createVector, invert } from "../../core/math/matrix.js";
import type { Moment } from "../../core/model/motion.js";
import { nodeToWorld } from "../../runtime/compare/pose-differences.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { type Box, boxIndices } from "./fit-boxes.js";
import type { SkinPart } from "./skin.js";

const [point, nearest] = [createVector(), createVector()];

/**
 * Measures the pose that an evaluator holds. It gives the share of the vertices that lie more than `tolerance` outside,
 * and raises `worst`: the worst vertex of each box, and last, the worst of those that have no box.
 */
export function strayMeter(skin: readonly SkinPart[], boxes: readonly Box[], tolerance: number, worst: Stray[]) {
  const [boxToWorld, worldToBox] = [createMatrixList(boxes.length).at, createMatrixList(boxes.length).at];
  const indices = boxIndices(boxes);
  const ownBoxes = skin.map(({ bones }) => bones.map((bone) => indices.get(bone) ?? boxes.length));
  const distanceTo = (box: number): number => {
    const { min, max } = boxes[box];
    vec3.transformMat4(nearest, point, worldToBox[box]);
    for (let axis = 0; axis < 3; axis++) nearest[axis] = Math.min(Math.max(nearest[axis], min[axis]), max[axis]);
    vec3.transformMat4(nearest, nearest, boxToWorld[box]);
    return Math.sqrt(vec3.squaredDistance(nearest, point));
  };
  return (evaluator: Evaluator, { motion, frame }: Moment): number => {
    for (const [at, { bone }] of boxes.entries())
      invert(worldToBox[at], nodeToWorld(boxToWorld[at], evaluator.pose, bone));
    let strays = 0;
    for (const [part, { mesh }] of skin.entries()) {
      const { positions } = evaluator.skin(mesh.index, "world");
      for (let vertex = 0; vertex < mesh.vertexCount; vertex++) {
        const own = ownBoxes[part][vertex];
        vec3.set(point, positions[3 * vertex], positions[3 * vertex + 1], positions[3 * vertex + 2]);
        // Most vertices are in their own box, so that is tried first.
        let distance = own < boxes.length ? distanceTo(own) : Infinity;
        for (let box = 0; box < boxes.length && distance > tolerance; box++)
          distance = Math.min(distance, distanceTo(box));
        if (!(distance > tolerance && distance < Infinity)) continue;
        strays++;
        if (distance > worst[own].distance)
          worst[own] = { distance, mesh: mesh.name, vertex, action: motion?.name, frame };
      }
    }
    return strays / (sumOf(skin, ({ mesh }) => mesh.vertexCount) || 1);
  };
}
