import { rulesFor } from "../../../core/model/rules.js";
import type { Skeleton } from "../../../core/model/skeleton.js";
import type { RigDetector } from "../detector.js";
import { type Mistake, naming } from "../mistakes/mistake.js";

/** Before 2.81 a bone inherited all of its parent's scale or, by the legacy rule, none. */
function withOldScaleModes(skeleton: Skeleton): Skeleton {
  return { ...skeleton, inheritScale: skeleton.inheritScale.map((mode) => (mode === "NONE" ? "NONE_LEGACY" : mode)) };
}

const before281: Mistake = {
  rig: (rig) => ({
    ...rig,
    rules: { ...rig.rules, scaleOutsideRest: true },
    skeleton: withOldScaleModes(rig.skeleton),
  }),
  describe: naming("bones", "Scale is inherited as in Blender before 2.81.", { before: "2.81" }),
};

const before4: Mistake = {
  rig: (rig) => ({ ...rig, rules: { ...rulesFor("3.6"), scaleOutsideRest: rig.rules.scaleOutsideRest } }),
  describe: naming("meshes", "Preserve Volume treats scale as in Blender before 4.0.", { before: "4.0" }),
};

export const oldBlenderRules: RigDetector = {
  code: "OLD_BLENDER_RULES",
  propose: ({ rig: { rules } }) => [
    ...(rules.scaleOutsideRest ? [] : [before281]),
    ...(rules.separateVolumeScale ? [] : [before4]),
  ],
};
