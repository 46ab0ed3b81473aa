// The vertices that hitboxes are fitted to, and the bone that each belongs to.
import { vec3 } from "gl-matrix";
import { createVector, inverseOf, product, transformPoints } from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { restMeshToWorld, restPose } from "../../runtime/pose/rest.js";
import { resolveInfluences } from "../../runtime/skin/influences.js";

export interface SkinPart {
  readonly mesh: Mesh;
  /** At rest, in the armature's space. */
  readonly positions: Float64Array;
  /** For each vertex, the bone with the most weight on it, or NONE. */
  readonly bones: Int32Array;
}

/** The bone that an object hangs from, directly or through other objects, or NONE. */
export function holdingBone({ objects }: Rig, object: number): number {
  let holder = objects[object];
  while (holder.parentBone === NONE && holder.parent !== NONE) holder = objects[holder.parent];
  return holder.parentBone;
}

function partOf(rig: Rig, rest: Pose, mesh: Mesh): SkinPart {
  const meshToArmature = product(inverseOf(rest.objectToWorld.at[ARMATURE]), restMeshToWorld(rest, mesh));
  const positions = new Float64Array(3 * mesh.vertexCount);
  transformPoints(positions, mesh.positions, meshToArmature);
  const bones = new Int32Array(mesh.vertexCount).fill(holdingBone(rig, mesh.object));
  if (!mesh.modifier) return { mesh, positions, bones };

  const { deformers, offsets, indices, weights } = resolveInfluences(rig, mesh, meshToArmature);
  // A B-Bone's weight is split over its segments, so weights are summed by bone.
  const sums = new Map<number, number>();
  for (let vertex = 0; vertex < bones.length; vertex++) {
    sums.clear();
    let heaviest = 0;
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
      const { bone } = deformers[indices[i]];
      const sum = (sums.get(bone) ?? 0) + weights[i];
      sums.set(bone, sum);
      if (bone === NONE || sum <= heaviest) continue;
      heaviest = sum;
      bones[vertex] = bone;
    }
  }
  return { mesh, positions, bones };
}

/** The meshes that are drawn, and that bones deform or carry. */
export function skinOf(rig: Rig): SkinPart[] {
  const rest = restPose(rig);
  return rig.meshes
    .filter(({ entry, modifier, object }) => !entry.helper && (modifier || holdingBone(rig, object) !== NONE))
    .map((mesh) => partOf(rig, rest, mesh));
}

const [first, second] = [createVector(), createVector()];

/** Each bone's part of the skin's area, or of its vertices if it has no faces. */
export function skinShares(skin: readonly SkinPart[], boneCount: number): Float64Array {
  const [areas, counts] = [new Float64Array(boneCount), new Float64Array(boneCount)];
  for (const { mesh, positions, bones } of skin) {
    for (const bone of bones) if (bone !== NONE) counts[bone]++;
    const triangles = mesh.surface.triangles ?? new Uint32Array();
    for (let at = 0; at < triangles.length; at += 3) {
      const corners = triangles.subarray(at, at + 3);
      for (let axis = 0; axis < 3; axis++) {
        first[axis] = positions[3 * corners[1] + axis] - positions[3 * corners[0] + axis];
        second[axis] = positions[3 * corners[2] + axis] - positions[3 * corners[0] + axis];
      }
      const area = vec3.length(vec3.cross(first, first, second));
      for (const vertex of corners) if (bones[vertex] !== NONE) areas[bones[vertex]] += area;
    }
  }
  const amounts = areas.some((area) => area > 0) ? areas : counts;
  const total = amounts.reduce((sum, amount) => sum + amount, 0);
  return amounts.map((amount) => amount / (total || 1));
}
