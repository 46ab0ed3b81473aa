import { inferBoneOrder, WEIGHTS_OUT_OF_ORDER } from "../causes/bone-order.js";
import { CONVENTIONS, INFERRED_CONVENTIONS } from "../causes/conventions.js";
import { CURVES, SAMPLING } from "../causes/interpolation.js";
import { PLACEMENT } from "../causes/placement.js";
import { ROTATIONS } from "../causes/rotations.js";
import { RULES } from "../causes/rules.js";
import { SCALE } from "../causes/scale.js";
import { SKINNING } from "../causes/skinning.js";
import { TIMING } from "../causes/timing.js";
import { unkeyedChannelsDiffer } from "../causes/unkeyed.js";
import { WEIGHT_RULES, WEIGHTS } from "../causes/weights.js";
import { type DetectorInput, entriesOf } from "./detector.js";

/**
 * Every cause that `expected` poses can have. Mistakes that share a stage are made in this order, and of two causes
 * that fit, the earlier is taken as the narrower.
 */
export const DETECTORS = entriesOf<DetectorInput>({
  ...PLACEMENT,
  ...CONVENTIONS,
  BONE_ORDER: ({ rig }) => (rig.meshes.length > 0 ? WEIGHTS_OUT_OF_ORDER : []),
  ...RULES,
  ...TIMING,
  ...CURVES,
  ...ROTATIONS,
  ...SCALE,
  ...SAMPLING,
  ...WEIGHT_RULES,
  ...WEIGHTS,
  ...SKINNING,
  UNKEYED_CHANNELS_DIFFER: unkeyedChannelsDiffer,
});

/** These read a convention off what a trial still has wrong. Each is asked about every trial, and may only `undo`. */
export const INFERENCES = entriesOf({ ...INFERRED_CONVENTIONS, BONE_ORDER: inferBoneOrder });
