import { IDENTITY, inverseOf, type Mat4, product } from "../../core/math/matrix.js";
import { createFrameState, type Pose } from "../../core/model/frame.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import { placeObjects } from "../../runtime/pose/object.js";
import { restMeshToWorld, restPose } from "../../runtime/pose/rest.js";

/**
 * For a format without inverse binds: the pose that the meshes' own inverse binds were made in, where they all have
 * them, and otherwise the rest.
 * A bone's matrix comes from the first mesh that binds it. Unbound bones follow their parents.
 */
export function bindPose(rig: Rig): Pose {
  const pose = restPose(rig);
  const skinned = rig.meshes.filter(({ modifier }) => modifier);
  if (skinned.length === 0 || skinned.some(({ inverseBinds }) => !inverseBinds)) return pose;

  const meshToArmature = product(inverseOf(pose.objectToWorld.at[ARMATURE]), restMeshToWorld(pose, skinned[0]));
  const bound = new Map<number, Mat4>();
  for (const { inverseBinds, groupBones } of skinned.toReversed()) {
    inverseBinds?.at.forEach((meshToBone, group) => {
      const boneToArmature = product(meshToArmature, inverseOf(meshToBone));
      if (boneToArmature[15] !== 0) bound.set(groupBones[group], boneToArmature);
    });
  }
  const { parents, restToParent } = rig.skeleton;
  const bones = pose.boneToArmature.at;
  for (const [bone, out] of bones.entries()) {
    out.set(bound.get(bone) ?? product(bones[parents[bone]] ?? IDENTITY, restToParent.at[bone]));
  }
  placeObjects(pose, rig, createFrameState(rig));
  return pose;
}
