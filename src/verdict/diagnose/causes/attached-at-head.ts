import { alongY, product } from "../../../core/math/matrix.js";
import type { Rig, RigObject } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { CauseDetector } from "../detector.js";
import { type Mistake, naming } from "../mistakes/mistake.js";

function fromHead(object: RigObject, { skeleton }: Rig): RigObject {
  const { parentBone, parentInverse } = object;
  if (parentBone === NONE || skeleton.bones[parentBone].use_relative_parent) return object;
  return { ...object, parentInverse: product(alongY(-skeleton.lengths[parentBone]), parentInverse) };
}

const atHead: Mistake = {
  rig: (rig) => ({ ...rig, objects: rig.objects.map((object) => fromHead(object, rig)) }),
  describe: naming("objects", "What is parented to a bone hangs from its head, not its tail."),
};

export const attachedAtHead: CauseDetector = {
  code: "ATTACHED_AT_HEAD",
  propose: ({ rig }) => (rig.objects.some(({ parentBone }) => parentBone !== NONE) ? [atHead] : []),
};
