// What is lost when a bone is stored without its shear, or without its scale.
import { quoteAll } from "../../../core/issues/wording.js";
import { normalizeAxes } from "../../../core/math/axes.js";
import type { Rig } from "../../../core/model/rig.js";
import { amended, type Describe, naming } from "../fault.js";
import { rare } from "../mistakes/mistake.js";
import { byParts, editBakedBases, editBases, editLocals, editPoses } from "../mistakes/pose-edits.js";
import type { RigDetectors } from "../search/detector.js";

/** Splits the matrix into location, rotation and scale, and joins them again, in place. */
export const withoutShear = byParts(() => {});
const unscale = byParts(({ scale }) => scale.fill(1));

/** As Blender's glTF exporter does it. */
export const shearLostFromBasis = { bones: editBakedBases(withoutShear) };
/** As a format that stores only a location and a rotation for each bone. */
export const scaleDroppedFromBaked = { bones: editBakedBases(unscale) };

/** Shear comes from an unevenly scaled parent, in one of several ways. Only the one that applies is worth changing. */
export const withShearFix = ({ skeleton }: Rig, describe: Describe): Describe =>
  amended(describe, ({ bones, objects }) => {
    if (bones.length === 0 && objects.length > 0)
      return {
        fix: `Scale the parent of ${quoteAll(objects, 1)} evenly, or apply its scale with Object > Apply > Scale.`,
      };
    const inheritsPartly = (bone: number): boolean =>
      skeleton.inheritScale[bone] !== "FULL" && !skeleton.bones[bone].constraints?.length;
    const isByFlag = bones.length > 0 && bones.every((name) => inheritsPartly(skeleton.lookup.find(name)));
    return { fix: `Scale the parents of these bones evenly${isByFlag ? "; or set their Inherit Scale to Full" : ""}.` };
  });

export const SCALE = {
  SHEAR_LOST({ rig }) {
    const of = (what: string, decomposed: string): Describe => {
      const message = `Shear was lost when each bone's ${what} was split into location, rotation and scale.`;
      return withShearFix(rig, naming("bones", message, { decomposed }));
    };
    return [
      { ...shearLostFromBasis, describe: of("baked basis", "basis") },
      { bones: editLocals(withoutShear), describe: of("matrix relative to its parent", "matrix_parent") },
      rare({ bones: editPoses(withoutShear), describe: of("armature-space matrix", "matrix") }),
    ];
  },
  SCALE_DROPPED: () => [
    { channels: editBases(normalizeAxes), describe: naming("bones", "The bones' scale channels were ignored.") },
    {
      ...scaleDroppedFromBaked,
      describe: naming("bones", "Each bone kept its location and rotation relative to its parent, but not its scale."),
    },
    { bones: editPoses(unscale), describe: naming("bones", "Scale was removed from each armature-space matrix.") },
    rare({ bones: editPoses(normalizeAxes), describe: naming("bones", "The axes of each bone were given length 1.") }),
  ],
} satisfies RigDetectors;
