import { quoteAll } from "../../../core/issues/wording.js";
import type { Rig } from "../../../core/model/rig.js";
import type { CauseDetector } from "../detector.js";
import { type Mistake, type Stages, saying } from "../mistakes/mistake.js";

/** The names of the B-Bones that can move vertices. */
export const deformingBendyBones = ({ bendyBones, skeleton }: Rig): string[] =>
  [...bendyBones.keys()].filter((bone) => skeleton.deforms[bone]).map((bone) => skeleton.bones[bone].name);

/** Constraints still follow the curves, as they do when an exporter bakes them. Only the skin does not. */
export const straightSkinning: Stages = {
  skin: (next) => {
    const bendyBones = new Map<number, never>();
    return (job) => next({ ...job, rig: { ...job.rig, bendyBones } });
  },
};

export const bbonesIgnored: CauseDetector = {
  code: "BBONES_IGNORED",
  propose({ rig }): Mistake[] {
    const bones = deformingBendyBones(rig);
    const describe = saying(`The B-Bones ${quoteAll(bones, 5)} were skinned as straight bones.`, { bones });
    return bones.length > 0 ? [{ ...straightSkinning, describe }] : [];
  },
};
