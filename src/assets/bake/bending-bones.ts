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
  const straight = new Map(
    [...rig.bendyBones].filter(([bone]) => deforms[bone] && (hasEnvelopes || weighted.has(bone))),
  );
  const bending = new Map(straight);
  for (let at = 0; at < moments.length && straight.size > 0; at++) {
    evaluator.evaluate(moments[at]);
    for (const [bone, bendy] of straight) {
      const isBent = bendy.bend(rig, state, pose).at.some((jointToBone, joint) => {
        const bend = product(jointToBone, bendy.armatureToRest.at[joint], restToArmature.at[bone]);
        return !isSameMatrix(bend, IDENTITY, slack);
      });
      if (isBent) straight.delete(bone);
    }
  }
  for (const bone of straight.keys()) bending.delete(bone);
  return bending;
}
