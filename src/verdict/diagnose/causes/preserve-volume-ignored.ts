import type { CauseDetector } from "../detector.js";
import { editModifiers } from "../mistakes/mesh-edits.js";
import { type Mistake, naming } from "../mistakes/mistake.js";

export const linearSkinning: Mistake = {
  rig: editModifiers({ preservesVolume: false }),
  describe: naming("meshes", "The Armature modifier has Preserve Volume, but the vertices were blended linearly."),
};

export const preserveVolumeIgnored: CauseDetector = {
  code: "PRESERVE_VOLUME_IGNORED",
  propose: ({ rig }) => (rig.meshes.some(({ modifier }) => modifier?.preservesVolume) ? [linearSkinning] : []),
};
