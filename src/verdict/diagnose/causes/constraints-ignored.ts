import type { Bone } from "../../../../schemas/bone.js";
import { compileConstraints } from "../../../assets/document/compile/constraints.js";
import { IssueList } from "../../../core/issues/issue-list.js";
import type { RigDetector } from "../detector.js";
import { type Mistake, naming } from "../mistakes/mistake.js";

const MOST_TYPES = 8;

const all: Mistake = {
  rig: (rig) => ({ ...rig, schedule: undefined }),
  describe: naming("bones", "The bones were posed without their constraints."),
};

function ofType(type: string): Mistake {
  const muted = (bone: Bone): Bone =>
    bone.constraints?.some((constraint) => constraint.type === type)
      ? { ...bone, constraints: bone.constraints.map((one) => (one.type === type ? { ...one, mute: true } : one)) }
      : bone;
  return {
    rare: true,
    rig(rig) {
      const varied = { ...rig, skeleton: { ...rig.skeleton, bones: rig.skeleton.bones.map(muted) } };
      return { ...varied, schedule: compileConstraints(varied, new IssueList()).schedule };
    },
    describe: naming("bones", `The bones were posed without their ${type} constraints.`, { type }),
  };
}

export const constraintsIgnored: RigDetector = {
  code: "CONSTRAINTS_IGNORED",
  propose({ rig }) {
    if (!rig.schedule) return [];
    const types = new Set(rig.skeleton.bones.flatMap(({ constraints = [] }) => constraints.map(({ type }) => type)));
    const solversFirst = [...types].sort((a, b) => Number(b.endsWith("IK")) - Number(a.endsWith("IK")));
    return [all, ...(types.size > 1 ? solversFirst.slice(0, MOST_TYPES).map(ofType) : [])];
  },
};
