import { createMatrix, type Mat4, product } from "../../core/math/matrix.js";
import { createFrameState, createPose, type Pose } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { placeObjects } from "./object.js";

/** Every bone at rest, with the objects where the document puts them. */
export function restPose(rig: Rig): Pose {
  const pose = createPose(rig);
  pose.boneToArmature.data.set(rig.skeleton.restToArmature.data);
  placeObjects(pose, rig, createFrameState(rig));
  return pose;
}

/** Where a mesh lies at rest. Inverse binds overrule its placement; the first bound group speaks for all. */
export function restMeshToWorld(rest: Pose, mesh: Mesh): Mat4 {
  const group = mesh.groupBones.findIndex((bone) => bone !== NONE);
  if (!mesh.inverseBinds || group < 0) return rest.objectToWorld.at[mesh.object];
  const boneToArmature = rest.boneToArmature.at[mesh.groupBones[group]];
  return product(rest.objectToWorld.at[ARMATURE], boneToArmature, mesh.inverseBinds.at[group]);
}

/** The translation that takes the armature's origin to the world's. Points near it keep their precision in float32. */
export function fromOriginOf({ objectToWorld }: Pose): Mat4 {
  const translation = createMatrix();
  for (let i = 12; i < 15; i++) translation[i] = -objectToWorld.at[ARMATURE][i];
  return translation;
}
