import { quoteAll } from "../../../core/issues/wording.js";
import type { RigDetector } from "../detector.js";
import { saying } from "../mistakes/mistake.js";

export const nonDeformingBonesUsed: RigDetector = {
  code: "NON_DEFORMING_BONES_USED",
  propose({ rig: { meshes, skeleton } }) {
    const weighted = new Set(
      meshes.flatMap(({ weights, groupBones }) => [...new Set(weights.groups)].map((group) => groupBones[group])),
    );
    const bones = [...weighted].filter((bone) => skeleton.deforms[bone] === 0).map((bone) => skeleton.bones[bone].name);
    if (bones.length === 0) return [];
    return [
      {
        rig: (rig) => ({ ...rig, skeleton: { ...rig.skeleton, deforms: new Uint8Array(skeleton.count).fill(1) } }),
        describe: saying(`The weights of ${quoteAll(bones, 5)} were used, though Deform is off.`, { bones }),
      },
    ];
  },
};
