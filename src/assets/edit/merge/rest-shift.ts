import { IDENTITY, inverseOf, type Mat4, product, transformPoints } from "../../../core/math/matrix.js";
import { CoordinateChange, systemOf } from "../../../core/model/coordinate-change.js";
import { createFrameState } from "../../../core/model/frame.js";
import { ARMATURE, type Rig } from "../../../core/model/rig.js";
import { pointsDifference } from "../../../runtime/compare/differences.js";
import { type WorstPlace, worstOf } from "../../../runtime/compare/meter.js";
import { restPose } from "../../../runtime/pose/rest.js";
import { Skinner } from "../../../runtime/skin/skinner.js";

/**
 * How far a part's vertices are, with every bone at rest, from where the part alone had them. The part may have stood
 * anywhere, so this is the lesser of that distance in the world and in the armature.
 */
export function restShift(part: Rig, merged: Rig, firstMesh: number): WorstPlace {
  const [partRest, mergedRest] = [restPose(part), restPose(merged)];
  const [partState, mergedState] = [createFrameState(part), createFrameState(merged)];
  const ways: Mat4[] = [
    CoordinateChange.between(systemOf(part.document), systemOf(merged.document)).matrix,
    product(mergedRest.objectToWorld.at[ARMATURE], inverseOf(partRest.objectToWorld.at[ARMATURE])),
  ];
  const shifts = ways.map((): WorstPlace[] => []);
  for (const [index, own] of part.meshes.entries()) {
    const mesh = merged.meshes[firstMesh + index];
    const before = new Skinner(part, own).skin(partState, partRest, "world", false).positions;
    const after = new Skinner(merged, mesh).skin(mergedState, mergedRest, "world", false).positions;
    const carried = new Float64Array(before.length);
    for (const [way, matrix] of ways.entries()) {
      transformPoints(carried, before, matrix);
      const { distance, worst } = pointsDifference(after, carried, IDENTITY, 0);
      shifts[way].push({ error: distance, moment: {}, mesh: mesh.name, vertex: worst });
    }
  }
  const [inWorld, inArmature] = shifts.map(worstOf);
  return inArmature.error < inWorld.error ? inArmature : inWorld;
}
