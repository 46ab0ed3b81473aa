import { slotOf } from "../../../core/model/channels.js";
import type { RigDetector } from "../detector.js";
import { type Mistake, naming } from "../mistakes/mistake.js";
import { isEuler, modeOf, rebuildBasis } from "../mistakes/pose-edits.js";

const misread = (written: string, read: string, factor: number): Mistake => ({
  channels(evaluation) {
    const { channels } = evaluation.state;
    for (let bone = 0; bone < evaluation.rig.skeleton.count; bone++) {
      const mode = modeOf(evaluation, bone);
      if (mode === "QUATERNION") continue;
      if (isEuler(mode)) for (let axis = 0; axis < 3; axis++) channels[slotOf(bone, "rotation_euler") + axis] *= factor;
      else channels[slotOf(bone, "rotation_axis_angle")] *= factor;
      rebuildBasis(evaluation, bone);
    }
  },
  describe: naming("bones", `Angles in ${written} were read as ${read}.`, { written, read }),
});

export const degreesForRadians: RigDetector = {
  code: "DEGREES_FOR_RADIANS",
  propose: ({ rig }) =>
    rig.baseChannels.rotationModes.some((mode) => mode !== "QUATERNION")
      ? [misread("radians", "degrees", Math.PI / 180), misread("degrees", "radians", 180 / Math.PI)]
      : [],
};
