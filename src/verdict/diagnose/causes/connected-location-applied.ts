import type { RigDetector } from "../detector.js";
import { type Mistake, naming } from "../mistakes/mistake.js";

const applied: Mistake = {
  rig: (rig) => ({ ...rig, skeleton: { ...rig.skeleton, isConnected: new Uint8Array(rig.skeleton.count) } }),
  describe: naming("bones", "Connected bones were moved by their location, which Blender ignores."),
};

export const connectedLocationApplied: RigDetector = {
  code: "CONNECTED_LOCATION_APPLIED",
  propose: ({ rig }) => (rig.skeleton.isConnected.includes(1) ? [applied] : []),
};
