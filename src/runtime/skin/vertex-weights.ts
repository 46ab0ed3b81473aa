// What a mesh's weights come to, vertex by vertex.
import type { Mesh, Weights } from "../../core/model/mesh.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";

/** Blender leaves a vertex alone if its weights sum to no more than this, and its glTF exporter drops such a weight. */
export const LEAST_WEIGHT = 1e-4;

/** For each group, 1 if it moves vertices. */
export function deformingGroups({ skeleton }: Rig, { groupBones, modifier }: Mesh): Uint8Array {
  return Uint8Array.from(groupBones, (bone) => (modifier?.usesGroups && skeleton.deforms[bone] ? 1 : 0));
}

/** Each vertex's sum of weights on deforming bones. */
export function weightTotals(rig: Rig, mesh: Mesh): Float32Array {
  const { offsets, groups, values } = mesh.weights;
  const deforms = deformingGroups(rig, mesh);
  const totals = new Float32Array(mesh.vertexCount);
  for (let vertex = 0; vertex < totals.length; vertex++) {
    let total = 0;
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) total += deforms[groups[i]] * values[i];
    totals[vertex] = total;
  }
  return totals;
}

/** How many deforming bones each vertex has, leaving out weights too small to export. */
export function influenceCounts(rig: Rig, mesh: Mesh): Uint32Array {
  const { offsets, groups, values } = mesh.weights;
  const deforms = deformingGroups(rig, mesh);
  const counts = new Uint32Array(mesh.vertexCount);
  for (let vertex = 0; vertex < counts.length; vertex++) {
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
      if (values[i] > LEAST_WEIGHT) counts[vertex] += deforms[groups[i]];
    }
  }
  return counts;
}

/** The weights of some vertices, in the order given. */
export function weightsOf({ offsets, groups, values }: Weights, vertices: readonly number[]): Weights {
  const starts = new Uint32Array(vertices.length + 1);
  for (const [i, vertex] of vertices.entries()) starts[i + 1] = starts[i] + offsets[vertex + 1] - offsets[vertex];
  const total = starts[vertices.length];
  const some = { offsets: starts, groups: new Uint32Array(total), values: new Float32Array(total) };
  for (const [i, vertex] of vertices.entries()) {
    some.groups.set(groups.subarray(offsets[vertex], offsets[vertex + 1]), starts[i]);
    some.values.set(values.subarray(offsets[vertex], offsets[vertex + 1]), starts[i]);
  }
  return some;
}

/** Each vertex's weight in a group that masks something. As in Blender, a mesh with no weights at all has no masks. */
export function maskWeights({ weights, vertexCount }: Mesh, group: number): Float32Array | undefined {
  const { offsets, groups, values } = weights;
  if (group === NONE || groups.length === 0) return undefined;
  const mask = new Float32Array(vertexCount);
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) if (groups[i] === group) mask[vertex] += values[i];
  }
  return mask;
}

/** How far each vertex goes from its input to its skinned place, if the modifier has a mask. */
export function modifierMask(mesh: Mesh): Float32Array | undefined {
  const mask = maskWeights(mesh, mesh.modifier?.maskGroup ?? NONE);
  return mesh.modifier?.invertsMask ? mask?.map((weight) => 1 - weight) : mask;
}
