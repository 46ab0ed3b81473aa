import type { Rig } from "../../../core/model/rig.js";
import type { RigDetector } from "../detector.js";
import { editModifiers } from "../mistakes/mesh-edits.js";
import { type Mistake, naming } from "../mistakes/mistake.js";

function withoutEnvelopes(rig: Rig): Rig {
  const bones = rig.skeleton.bones.map((bone) =>
    bone.use_envelope_multiply ? { ...bone, use_envelope_multiply: false } : bone,
  );
  return editModifiers({ usesEnvelopes: false, usesGroups: true })({ ...rig, skeleton: { ...rig.skeleton, bones } });
}

const groupsOnly: Mistake = {
  rig: withoutEnvelopes,
  describe: naming("meshes", "The vertices were skinned by their groups alone, without the bones' envelopes."),
};

export const envelopesIgnored: RigDetector = {
  code: "ENVELOPES_IGNORED",
  propose: ({ rig: { meshes, skeleton } }) =>
    meshes.some(({ modifier }) => modifier?.usesEnvelopes) || skeleton.bones.some((bone) => bone.use_envelope_multiply)
      ? [groupsOnly]
      : [],
};
