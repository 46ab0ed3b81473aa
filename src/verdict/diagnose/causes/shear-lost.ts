import { quoteAll } from "../../../core/issues/wording.js";
import type { Mat4 } from "../../../core/math/matrix.js";
import { compose, createTransform, decompose } from "../../../core/math/transform.js";
import type { Rig } from "../../../core/model/rig.js";
import type { CauseDetector } from "../detector.js";
import { type Affected, type Mistake, naming } from "../mistakes/mistake.js";
import { editBakedBases, editLocals, editPoses } from "../mistakes/pose-edits.js";

const parts = createTransform();

const split = (matrix: Mat4): Mat4 => compose(matrix, decompose(parts, matrix));

/** Shear comes from an unevenly scaled parent, in one of several ways. Only the one that applies is worth changing. */
export function shearFix({ skeleton }: Rig, { bones, objects }: Affected): string {
  if (bones.length === 0 && objects.length > 0) {
    return `Scale the parent of ${quoteAll(objects, 1)} evenly, or apply its scale with Object > Apply > Scale.`;
  }
  const sheared = bones.map((name) => skeleton.lookup.find(name));
  const advice = ["Scale the parents of these bones evenly"];
  const inheritsPartly = (bone: number): boolean =>
    skeleton.inheritScale[bone] !== "FULL" && !skeleton.bones[bone].constraints?.length;
  if (sheared.length > 0 && sheared.every(inheritsPartly)) advice.push("set their Inherit Scale to Full");
  return `${advice.join("; or ")}.`;
}

const splitting =
  (what: string, decomposed: string, rig: Rig): Mistake["describe"] =>
  (affected) => {
    const message = `Shear was lost when ${what} was split into location, rotation and scale.`;
    return { ...naming("bones", message, { decomposed })(affected), fix: shearFix(rig, affected) };
  };

/** As Blender's glTF exporter does it. */
export const shearLostFromBasis = { bones: editBakedBases(split) };

export const shearLost: CauseDetector = {
  code: "SHEAR_LOST",
  propose: ({ rig }) => [
    { ...shearLostFromBasis, describe: splitting("each bone's baked basis", "basis", rig) },
    {
      bones: editLocals(split),
      describe: splitting("each bone's matrix relative to its parent", "matrix_parent", rig),
    },
    { bones: editPoses(split), describe: splitting("each bone's armature-space matrix", "matrix", rig), rare: true },
  ],
};
