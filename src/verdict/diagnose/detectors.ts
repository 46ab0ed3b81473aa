import { attachedAtHead } from "./causes/attached-at-head.js";
import { attachmentOffset } from "./causes/attachment-offset.js";
import { axes } from "./causes/axes.js";
import { bbonesIgnored } from "./causes/bbones-ignored.js";
import { boneAxes } from "./causes/bone-axes.js";
import { boneOrder } from "./causes/bone-order.js";
import { connectedLocationApplied } from "./causes/connected-location-applied.js";
import { constraintsIgnored } from "./causes/constraints-ignored.js";
import { degreesForRadians } from "./causes/degrees-for-radians.js";
import { envelopesIgnored } from "./causes/envelopes-ignored.js";
import { eulerOrder } from "./causes/euler-order.js";
import { frameOffset } from "./causes/frame-offset.js";
import { frameRate } from "./causes/frame-rate.js";
import { influencesTruncated } from "./causes/influences-truncated.js";
import { inheritFlagsIgnored } from "./causes/inherit-flags-ignored.js";
import { interpolatedInArmatureSpace } from "./causes/interpolated-in-armature-space.js";
import { inverseBindMissing } from "./causes/inverse-bind-missing.js";
import { keysAsLinear } from "./causes/keys-as-linear.js";
import { meshTransformMissing } from "./causes/mesh-transform-missing.js";
import { modifierMaskIgnored } from "./causes/modifier-mask-ignored.js";
import { multiplyOrder } from "./causes/multiply-order.js";
import { nonDeformingBonesUsed } from "./causes/non-deforming-bones-used.js";
import { objectTransformDoubled } from "./causes/object-transform-doubled.js";
import { objectTransformMissing } from "./causes/object-transform-missing.js";
import { oldBlenderRules } from "./causes/old-blender-rules.js";
import { parentRelative } from "./causes/parent-relative.js";
import { preserveVolumeIgnored } from "./causes/preserve-volume-ignored.js";
import { quaternionOrder } from "./causes/quaternion-order.js";
import { rotationsInverted } from "./causes/rotations-inverted.js";
import { sampledAtWholeFrames } from "./causes/sampled-at-whole-frames.js";
import { scaleDropped } from "./causes/scale-dropped.js";
import { shapeKeysIgnored } from "./causes/shape-keys-ignored.js";
import { shearLost } from "./causes/shear-lost.js";
import { skinnedTwice } from "./causes/skinned-twice.js";
import { transposed } from "./causes/transposed.js";
import { unitScale } from "./causes/unit-scale.js";
import { unkeyedChannelsDiffer } from "./causes/unkeyed-channels-differ.js";
import { unweightedCollapsed } from "./causes/unweighted-collapsed.js";
import { weightsNotNormalized } from "./causes/weights-not-normalized.js";
import type { CauseDetector, RigDetector } from "./detector.js";

/**
 * Every cause that `expected` poses can have. To add one, write its file, list it here, and give its code in src/core/issues/causes.ts.
 * Mistakes that share a stage are made in this order, and of two causes that fit, the earlier is taken as the narrower.
 */
export const DETECTORS: readonly CauseDetector[] = [
  objectTransformMissing,
  objectTransformDoubled,
  meshTransformMissing,
  attachedAtHead,
  parentRelative,
  transposed,
  unitScale,
  axes,
  boneAxes,
  boneOrder,
  connectedLocationApplied,
  oldBlenderRules,
  inheritFlagsIgnored,
  constraintsIgnored,
  frameRate,
  frameOffset,
  keysAsLinear,
  quaternionOrder,
  eulerOrder,
  degreesForRadians,
  rotationsInverted,
  multiplyOrder,
  shearLost,
  scaleDropped,
  interpolatedInArmatureSpace,
  sampledAtWholeFrames,
  shapeKeysIgnored,
  bbonesIgnored,
  preserveVolumeIgnored,
  envelopesIgnored,
  modifierMaskIgnored,
  nonDeformingBonesUsed,
  inverseBindMissing,
  influencesTruncated,
  unweightedCollapsed,
  weightsNotNormalized,
  skinnedTwice,
  unkeyedChannelsDiffer,
  attachmentOffset,
];

/** Those that can also name an export's keys: by one of Blender's rules that was broken, or by a wrong convention. */
export const RULE_DETECTORS: readonly RigDetector[] = [
  connectedLocationApplied,
  oldBlenderRules,
  inheritFlagsIgnored,
  constraintsIgnored,
  keysAsLinear,
  scaleDropped,
];
export const CONVENTION_DETECTORS: readonly RigDetector[] = [
  parentRelative,
  quaternionOrder,
  eulerOrder,
  degreesForRadians,
  rotationsInverted,
  multiplyOrder,
];
/** Those that can also name an export's weights. */
export const WEIGHT_DETECTORS: readonly RigDetector[] = [envelopesIgnored, modifierMaskIgnored, nonDeformingBonesUsed];
