import { NONE } from "../../../core/model/skeleton.js";
import type { RigDetector } from "../detector.js";
import { editModifiers } from "../mistakes/mesh-edits.js";
import { type Mistake, naming } from "../mistakes/mistake.js";

const unmasked: Mistake = {
  rig: editModifiers({ maskGroup: NONE }),
  describe: naming(
    "meshes",
    "The vertices were skinned in full, whatever their weight in the modifier's vertex group.",
  ),
};

export const modifierMaskIgnored: RigDetector = {
  code: "MODIFIER_MASK_IGNORED",
  propose: ({ rig }) => (rig.meshes.some(({ modifier }) => modifier && modifier.maskGroup !== NONE) ? [unmasked] : []),
};
