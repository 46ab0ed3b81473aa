import type { Mat4 } from "../../core/math/matrix.js";
import { IDENTITY, isSameMatrix, product } from "../../core/math/matrix.js";
import type { Moment } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";

/** The B-Bones that some moment bends, so that they deform otherwise than a plain bone would. */
export function bendingBones(evaluator: Evaluator, moments: readonly Moment[], slack: number): Rig["bendyBones"] {
  const { rig, state, pose } = evaluator;
  const { restToArmature, deforms } = rig.skeleton;
  const weighted = new Set(rig.meshes.flatMap(({ groupBones }) => [...groupBones]));
  const hasEnvelopes = rig.meshes.some(({ modifier }) => modifier?.usesEnvelopes);
  const candidates = [...rig.bendyBones].filter(([bone]) => deforms[bone] && (hasEnvelopes || weighted.has(bone)));
  const straight = new Map(candidates);
  for (let at = 0; at < moments.length && straight.size > 0; at++) {
    evaluator.evaluate(moments[at]);
    for (const [bone, bendy] of straight) {
      const isBent = (jointToBone: Mat4, joint: number): boolean =>
        !isSameMatrix(product(jointToBone, bendy.armatureToRest.at[joint], restToArmature.at[bone]), IDENTITY, slack);
      if (bendy.bend(rig, state, pose).at.some(isBent)) straight.delete(bone);
    }
  }
  return new Map(candidates.filter(([bone]) => !straight.has(bone)));
}
