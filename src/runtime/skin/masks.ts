import type { Mesh } from "../../core/model/mesh.js";
import { NONE } from "../../core/model/skeleton.js";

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
