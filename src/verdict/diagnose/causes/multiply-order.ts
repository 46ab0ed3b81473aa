import { mat4 } from "gl-matrix";
import { NONE } from "../../../core/model/skeleton.js";
import type { RigDetector } from "../detector.js";
import type { Evaluation } from "../mistakes/evaluation.js";
import { skinByOtherPose } from "../mistakes/mesh-edits.js";
import { type Mistake, saying } from "../mistakes/mistake.js";
import { editLocals, editPoses, type MatrixEdit, removeRest, unchain } from "../mistakes/pose-edits.js";

const basisBeforeRest: MatrixEdit = (local, bone, { rig }) =>
  mat4.multiply(local, removeRest(local, rig, bone), rig.skeleton.restToParent.at[bone]);

const chainBackwards = editPoses((local, bone, { rig, pose }) => {
  const parent = rig.skeleton.parents[bone];
  if (parent !== NONE) mat4.multiply(local, local, pose.boneToArmature.at[parent]);
});

const parentLast =
  (edit?: MatrixEdit) =>
  (evaluation: Evaluation): void => {
    unchain(evaluation);
    if (edit) editPoses(edit)(evaluation);
    chainBackwards(evaluation);
  };

const inOrder = (order: string, bones: (evaluation: Evaluation) => void): Mistake => ({
  bones,
  describe: saying(`Each pose is ${order}, in place of parent × rest × basis.`, { order }),
});

const bindFirst: Mistake = {
  rare: true,
  skin: skinByOtherPose(({ boneToArmature }, { rig: { skeleton } }) => {
    for (const [bone, matrix] of boneToArmature.at.entries()) {
      mat4.multiply(matrix, skeleton.armatureToRest.at[bone], matrix);
      mat4.multiply(matrix, matrix, skeleton.restToArmature.at[bone]);
    }
  }),
  describe: saying("Vertices were skinned with inverse bind × pose, in place of pose × inverse bind.", {
    order: "inverse bind × pose",
  }),
};

export const multiplyOrder: RigDetector = {
  code: "MULTIPLY_ORDER",
  propose: () => [
    inOrder("parent × basis × rest", editLocals(basisBeforeRest)),
    inOrder("rest × basis × parent", parentLast()),
    { ...inOrder("basis × rest × parent", parentLast(basisBeforeRest)), rare: true },
    bindFirst,
  ],
};
