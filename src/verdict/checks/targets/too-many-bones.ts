import { mat4 } from "gl-matrix";
import { counted } from "../../../core/issues/wording.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { skinMatrix } from "../../../runtime/pose/bone.js";
import type { Evaluation } from "../../diagnose/mistakes/evaluation.js";
import type { Loss, Target } from "./loss.js";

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

export function tooManyBones({ rig, joints, profile: { maxBones } }: Target): Loss | undefined {
  const { deforms, bones } = rig.skeleton;
  const counting = [...(joints ?? bones.keys())];
  const count = counting.length;
  if (count <= maxBones) return undefined;
  const surplus = lightestBones(rig, counting, count - maxBones);
  const deforming = counting.filter((bone) => deforms[bone]).length;
  return {
    code: "TOO_MANY_BONES",
    stages: { bones: frozen(surplus.toSorted((a, b) => a - b)) },
    finding: () => ({
      message: `The ${joints ? "export" : "rig"} has ${count} bones${deforming < count ? `, ${deforming} of them deforming` : ""}; the limit is ${maxBones}. Without the ${counted(surplus.length, "bone")} with least weight,`,
      fix: "Use simplify to choose what goes.",
      details: { pointer: "/armature/bones", bones: surplus.map((bone) => bones[bone].name), count: surplus.length },
    }),
  };
}
