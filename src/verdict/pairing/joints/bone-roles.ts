import type { Mesh } from "../../../core/model/mesh.js";
import { plainObjects } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { BoneRole } from "../../../runtime/compare/comparison.js";
import { type BindPose, weightedBones } from "../bind-pose.js";

/** The bones that move these meshes directly. */
export function movingBones(source: BindPose, meshes: readonly Mesh[]): Set<number> {
  const { skeleton } = source.rig;
  const bones = weightedBones(source.rig, meshes);
  for (const mesh of meshes) {
    bones.add(source.carrierOf(mesh));
    if (mesh.modifier?.usesEnvelopes)
      for (const [bone, deforms] of skeleton.deforms.entries()) if (deforms) bones.add(bone);
  }
  bones.delete(NONE);
  return bones;
}

/** `meshes` are those that will be compared. Without any, the bones are all there is to judge. */
export function boneRoles(source: BindPose, meshes: readonly Mesh[]): BoneRole[] {
  const { skeleton, objects } = source.rig;
  const shown = movingBones(source, meshes);
  for (const bone of shown) if (skeleton.parents[bone] !== NONE) shown.add(skeleton.parents[bone]);
  const carriers = new Set(plainObjects(source.rig).map((object) => objects[object].parentBone));
  return skeleton.bones.map((_, bone) => {
    if (shown.has(bone)) return "skin";
    return meshes.length === 0 || skeleton.deforms[bone] || carriers.has(bone) ? "socket" : "control";
  });
}
