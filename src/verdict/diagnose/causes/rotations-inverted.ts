import { quat } from "gl-matrix";
import type { RigDetector } from "../detector.js";
import { saying } from "../mistakes/mistake.js";
import { byParts, editBases, editLocals } from "../mistakes/pose-edits.js";

const invert = byParts(({ rotation }) => quat.conjugate(rotation, rotation));

export const rotationsInverted: RigDetector = {
  code: "ROTATIONS_INVERTED",
  propose: () => [
    { channels: editBases(invert), describe: saying("Each bone turns from its rest the opposite way.") },
    { bones: editLocals(invert), describe: saying("Each bone's rotation relative to its parent is inverted.") },
  ],
};
