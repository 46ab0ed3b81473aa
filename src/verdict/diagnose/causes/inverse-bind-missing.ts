import { mat4 } from "gl-matrix";
import { createMatrixList, IDENTITY, inverseOf, type Mat4 } from "../../../core/math/matrix.js";
import { cached } from "../cached.js";
import type { CauseDetector } from "../detector.js";
import type { ExportedFile } from "../export/exported-file.js";
import { boundAsExported, skinsOf } from "../export/skins.js";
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

/** A file's joints and vertices may be in any space, so its own inverse binds are examined. */
const inExport = cached((file: ExportedFile): Mistake[] => {
  const form = (message: string, inPlaceOf: (wanted: Mat4) => Mat4): Mistake[] => {
    const skins = skinsOf(file).filter(({ bindings, wanted, isSame }) => {
      const wrong = bindings.filter(({ boundTo, stored }) => !isSame(stored, wanted.get(boundTo) as Mat4));
      return (
        wrong.length > 0 && wrong.every(({ boundTo, stored }) => isSame(stored, inPlaceOf(wanted.get(boundTo) as Mat4)))
      );
    });
    return skins.length > 0 ? [{ rig: boundAsExported(file, skins), describe: naming("meshes", message) }] : [];
  };
  return [
    ...form("The skin has no inverse bind matrices, or they are all the identity.", () => IDENTITY),
    ...form("The skin holds the joints' bind matrices in place of their inverses.", inverseOf),
  ];
});

export const inverseBindMissing: CauseDetector = {
  code: "INVERSE_BIND_MISSING",
  propose: ({ rig, problem: { file } }) => [...(file ? inExport(file) : []), ...(rig.meshes.length > 0 ? FORMS : [])],
};
