// A bounding box for each node, which bounds the error of its vertices without skinning them.
import { vec3 } from "gl-matrix";
import { longestAxis } from "../../core/math/axes.js";
import { createVector, IDENTITY, type Mat4 } from "../../core/math/matrix.js";
import type { BakedMesh, BakedScene } from "./scene.js";

/** For each vertex, the furthest that the morph targets can carry it. */
function morphReach({ positions, targets }: BakedMesh, mesh: number, { clips }: BakedScene): Float32Array {
  const most = targets.map(({ weight }) => Math.abs(weight));
  for (const { path, target, values, size } of clips.flatMap((clip) => clip.tracks)) {
    if (path !== "weights" || target !== mesh) continue;
    for (let i = 0; i < values.length; i++) most[i % size] = Math.max(most[i % size], Math.abs(values[i]));
  }
  const reach = new Float32Array(positions.length / 3);
  for (const [index, { offsets }] of targets.entries()) {
    for (let at = 0; most[index] > 0 && at < offsets.length; at += 3) {
      reach[at / 3] += most[index] * Math.sqrt(offsets[at] ** 2 + offsets[at + 1] ** 2 + offsets[at + 2] ** 2);
    }
  }
  return reach;
}

const point = createVector();

/**
 * For each node, a box in its own space round its ends and the vertices that it moves: three least coordinates, then
 * three greatest. A vertex goes to a weighted mean of where its joints take it, so it errs no more than a corner does.
 */
export function boxesOf(scene: BakedScene): Float64Array[] {
  const boxes = scene.nodes.map(() => new Float64Array(6));
  const include = (node: number, radius: number): void => {
    const box = boxes[node];
    for (let axis = 0; axis < 3; axis++) {
      box[axis] = Math.min(box[axis], point[axis] - radius);
      box[axis + 3] = Math.max(box[axis + 3], point[axis] + radius);
    }
  };
  for (const [node, { length = 0 }] of scene.meshes.length === 0 ? scene.nodes.entries() : []) {
    boxes[node][4] = length;
  }
  for (const [index, mesh] of scene.meshes.entries()) {
    const { positions, skin, inverseBinds } = mesh;
    const reach = mesh.targets.length > 0 ? morphReach(mesh, index, scene) : undefined;
    const add = (vertex: number, node: number, meshToNode: Mat4): void => {
      vec3.set(point, positions[3 * vertex], positions[3 * vertex + 1], positions[3 * vertex + 2]);
      vec3.transformMat4(point, point, meshToNode);
      include(node, reach ? reach[vertex] * longestAxis(meshToNode) : 0);
    };
    for (let vertex = 0; 3 * vertex < positions.length; vertex++) {
      if (!skin) add(vertex, mesh.node, IDENTITY);
      for (let i = skin?.offsets[vertex] ?? 0; skin && i < skin.offsets[vertex + 1]; i++) {
        const joint = skin.joints[i];
        add(vertex, joint, inverseBinds?.get(joint) ?? scene.nodes[joint].inverseBind);
      }
    }
  }
  return boxes;
}

/** The distance from a box's origin to its furthest corner. */
export const boxRadius = (box: Float64Array): number =>
  Math.hypot(...[0, 1, 2].map((axis) => Math.max(-box[axis], box[axis + 3])));
