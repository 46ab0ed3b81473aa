import { mat4 } from "gl-matrix";
import { skinOf } from "../../../assets/hitboxes/skin.js";
import { counted } from "../../../core/issues/wording.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { skinMatrix } from "../../../runtime/pose/bone.js";
import type { Evaluation } from "../../diagnose/mistakes/mistake.js";
import { weightedBones } from "../../pairing/bind-pose.js";
import type { Loss, TargetCheck } from "./loss.js";

/** Of the `bones`, those with the least weight on them and below them, children before their parents. */
function lightestBones({ skeleton, meshes }: Rig, bones: readonly number[], count: number): number[] {
  const loads = new Float64Array(skeleton.count);
  for (const { weights, groupBones } of meshes) {
    for (const [i, group] of weights.groups.entries()) {
      if (skeleton.deforms[groupBones[group]]) loads[groupBones[group]] += Math.abs(weights.values[i]);
    }
  }
  for (let bone = skeleton.count - 1; bone >= 0; bone--) {
    if (skeleton.parents[bone] !== NONE) loads[skeleton.parents[bone]] += loads[bone];
  }
  return bones.toSorted((a, b) => loads[a] - loads[b] || b - a).slice(0, count);
}

/** Each of the bones, given parents first, moves with its parent as if it were part of it. */
const frozen =
  (bones: readonly number[]) =>
  ({ rig, pose }: Evaluation): void => {
    for (const bone of bones) {
      const [matrix, parent] = [pose.boneToArmature.at[bone], rig.skeleton.parents[bone]];
      if (parent === NONE) mat4.identity(matrix);
      else skinMatrix(matrix, rig, pose, parent);
      mat4.multiply(matrix, matrix, rig.skeleton.restToArmature.at[bone]);
    }
  };

/** The bones that count towards the limit. A compiler keeps those that move a vertex, and all above them. */
export function countedBones({ rig, joints, profile: { compiler, limitsEachSkin } }: TargetCheck): number[] {
  const { skeleton, meshes, objects } = rig;
  const skins = meshes.map(({ groupBones }) => [...groupBones]).sort((a, b) => b.length - a.length);
  if (limitsEachSkin && joints) return skins[0] ?? [];
  // With no mesh, nothing says which bones a compiler could drop.
  if (!compiler || meshes.length === 0) return [...(joints ?? skeleton.bones.keys())];
  // GoldSrc's reads only a vertex's heaviest weight. Source's also keeps a bone that has an attachment.
  const used = new Set(skinOf(rig).flatMap(({ bones }) => [...new Set(bones)]));
  for (const { parentBone } of compiler === "source" ? objects : []) used.add(parentBone);
  for (const bone of compiler === "source" ? weightedBones(rig, meshes) : []) used.add(bone);
  for (const bone of used) used.add(skeleton.parents[bone] ?? NONE);
  return [...used].filter((bone) => bone !== NONE && joints?.has(bone) !== false);
}

export function tooManyBones(target: TargetCheck): Loss | undefined {
  const { rig, joints, profile } = target;
  const counting = countedBones(target);
  const count = counting.length;
  if (count <= profile.maxBones) return undefined;
  const surplus = lightestBones(rig, counting, count - profile.maxBones);
  const deforming = counting.filter((bone) => rig.skeleton.deforms[bone]).length;
  const message = `The ${joints ? "export" : "rig"} has ${count} bones${profile.compiler ? " in use" : ""}${deforming < count ? `, ${deforming} of them deforming` : ""}; the limit is ${profile.maxBones}. Without the ${counted(surplus.length, "bone")} with least weight,`;
  const bones = surplus.map((bone) => rig.skeleton.bones[bone].name);
  const finding = { message, pointer: "/armature/bones", bones, count: bones.length };
  const stages = { bones: frozen(surplus.toSorted((a, b) => a - b)) };
  return { code: "TOO_MANY_BONES", stages, finding: () => finding };
}
