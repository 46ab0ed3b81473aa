import { mat4 } from "gl-matrix";
import { createMatrixList } from "../../../core/math/matrix.js";
import type { CauseDetector } from "../detector.js";
import { editSkinned, skinByOtherPose } from "../mistakes/mesh-edits.js";
import { type Mistake, naming } from "../mistakes/mistake.js";

const describe = naming("meshes", "Vertices were multiplied by each bone's pose alone, without its inverse bind.");

const FORMS: Mistake[] = [
  {
    skin: skinByOtherPose(({ boneToArmature }, { rig: { skeleton } }) => {
      for (const [bone, matrix] of boneToArmature.at.entries())
        mat4.multiply(matrix, matrix, skeleton.restToArmature.at[bone]);
    }),
    describe,
  },
  // An engine's inverse binds also hold the mesh's placement.
  {
    rig: editSkinned(({ groupBones }) => ({ inverseBinds: createMatrixList(groupBones.length) })),
    describe,
    rare: true,
  },
];

export const inverseBindMissing: CauseDetector = {
  code: "INVERSE_BIND_MISSING",
  propose: ({ rig }) => (rig.meshes.length > 0 ? FORMS : []),
};
