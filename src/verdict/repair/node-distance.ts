// How far apart two placements of a node are, as a distance that a player would see.
import { vec3 } from "gl-matrix";
import { createVector, type Mat4 } from "../../core/math/matrix.js";
import type { ExportedModel } from "./exported-model.js";
import type { Goals } from "./goals.js";

const columnDistance = (a: Mat4, b: Mat4, at: number): number =>
  Math.sqrt((a[at] - b[at]) ** 2 + (a[at + 1] - b[at + 1]) ** 2 + (a[at + 2] - b[at + 2]) ** 2);

/** About the most that a point moves which is `reach` from the node's origin, in the node's own units. */
export const nodeDistance = (a: Mat4, b: Mat4, reach: number): number =>
  columnDistance(a, b, 12) +
  reach * Math.max(columnDistance(a, b, 0), columnDistance(a, b, 4), columnDistance(a, b, 8));

/** A joint's error hardly shows at a vertex that it moves by less than this share. */
const LIGHT_WEIGHT = 0.05;

/** For each node, how far its vertices lie from its origin, in its own units. */
export function reachOfNodes(
  model: ExportedModel,
  goals: Goals,
  jointsOf: (skin: number) => number[],
): Map<number, number> {
  const reaches = new Map<number, number>();
  const point = createVector();
  const extend = (node: number): void => void reaches.set(node, Math.max(reaches.get(node) ?? 0, vec3.length(point)));
  for (const { node } of goals.meshes) {
    const { data, skin } = model.meshOf(node);
    const { positions, weights, inverseBinds } = data;
    const joints = skin === undefined ? [] : jointsOf(skin);
    for (let vertex = 0; vertex < data.vertexCount; vertex++) {
      const load = (): vec3 =>
        vec3.set(point, positions[3 * vertex], positions[3 * vertex + 1], positions[3 * vertex + 2]);
      if (!inverseBinds) {
        load();
        extend(node);
        continue;
      }
      for (let i = weights.offsets[vertex]; i < weights.offsets[vertex + 1]; i++) {
        if (weights.values[i] < LIGHT_WEIGHT) continue;
        vec3.transformMat4(point, load(), inverseBinds.at[weights.groups[i]]);
        extend(joints[weights.groups[i]]);
      }
    }
  }
  return reaches;
}
