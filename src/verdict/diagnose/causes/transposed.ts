import { mat4 } from "gl-matrix";
import type { Mat4 } from "../../../core/math/matrix.js";
import { notAffine } from "../../../runtime/compare/pose-differences.js";
import type { CauseDetector } from "../detector.js";
import { skinByOtherPose } from "../mistakes/mesh-edits.js";
import { type Mistake, saying } from "../mistakes/mistake.js";
import { mapMatrices, NO_KINDS, type ValueKind } from "../mistakes/reference-edits.js";

const transposeWhole = (matrix: Mat4): unknown => mat4.transpose(matrix, matrix);

function transposeAxes(m: Mat4): void {
  [m[1], m[4], m[2], m[8], m[6], m[9]] = [m[4], m[1], m[8], m[2], m[9], m[6]];
}

const whole = (unchanged: ReadonlySet<ValueKind>): Mistake => ({
  undo: mapMatrices(transposeWhole, unchanged),
  describe: saying("The matrices are transposed: their translations are in the bottom row.", { part: "matrix" }),
});

const axesOnly = (unchanged: ReadonlySet<ValueKind>): Mistake => ({
  undo: mapMatrices(transposeAxes, unchanged),
  describe: saying("The 3×3 part of each matrix is transposed, though its translation is in place.", { part: "axes" }),
});

const inSkinning: Mistake = {
  rare: true,
  skin: skinByOtherPose((pose, { rig: { skeleton } }) => {
    for (const [bone, matrix] of pose.boneToArmature.at.entries()) {
      mat4.transpose(matrix, mat4.multiply(matrix, matrix, skeleton.armatureToRest.at[bone]));
      matrix[3] = matrix[7] = matrix[11] = 0;
      mat4.multiply(matrix, matrix, skeleton.restToArmature.at[bone]);
    }
  }),
  describe: saying("The vertices were skinned with transposed matrices.", { part: "skinning" }),
};

export const transposed: CauseDetector = {
  code: "TRANSPOSED",
  propose: ({ result }) => [axesOnly(NO_KINDS), { ...axesOnly(result.rightKinds), rare: true }, inSkinning],
  infer(result) {
    const hasBottomRow = result.wrongValues.some(
      ({ theirs }) => theirs.length === 16 && notAffine(theirs as Mat4) > 1e-6,
    );
    return hasBottomRow ? [whole(result.rightKinds)] : [];
  },
};
