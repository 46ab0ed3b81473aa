import { normalizeAxes } from "../../../core/math/axes.js";
import type { RigDetector } from "../detector.js";
import { type Mistake, naming } from "../mistakes/mistake.js";
import { byParts, editBakedBases, editBases, editPoses } from "../mistakes/pose-edits.js";

const unscale = byParts(({ scale }) => scale.fill(1));

/** As a format that stores only a location and a rotation for each bone. */
export const scaleDroppedFromBaked: Mistake = {
  bones: editBakedBases(unscale),
  describe: naming("bones", "Each bone kept its location and rotation relative to its parent, but not its scale."),
};

const FORMS: Mistake[] = [
  { channels: editBases(normalizeAxes), describe: naming("bones", "The bones' scale channels were ignored.") },
  scaleDroppedFromBaked,
  { bones: editPoses(unscale), describe: naming("bones", "Scale was removed from each armature-space matrix.") },
  {
    bones: editPoses(normalizeAxes),
    describe: naming("bones", "The axes of each bone were given length 1."),
    rare: true,
  },
];

export const scaleDropped: RigDetector = {
  code: "SCALE_DROPPED",
  propose: () => FORMS,
};
