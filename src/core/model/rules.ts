import type { Bone, InheritScale } from "../../../schemas/bone.js";
import type { Skeleton } from "./skeleton.js";

/** What differs between Blender's versions, decided once when a rig is compiled. */
export interface Rules {
  /** Before 2.81: a bone that inherits scale but not rotation has the scale applied along the armature's axes. */
  readonly scaleOutsideRest: boolean;
  /** Before 4.0: Preserve Volume blends the bones' scale apart from their rigid motion. */
  readonly separateVolumeScale: boolean;
  /** Before 4.0: an IK chain with no influence is left out of a shared tree. Later, it holds its tip in place. */
  readonly dropsIdleChains: boolean;
  /** From 3.6: how far from 1 the squared length of a sheared matrix's quaternion may be left. */
  readonly quaternionSlack: number;
  /** Before 3.6: Copy Rotation lets the target's Euler angles stay more than half a turn from the owner's. */
  readonly looseEulerWinding: boolean;
  /** Before 4.2: Limit Rotation clamps angles as plain numbers, so a range cannot reach past half a turn. */
  readonly rotationLimitsOnLine: boolean;
  /** Before 5.0: a skinned mesh whose object has a scale of zero on one axis shrinks to its origin. Later, it lies flat. */
  readonly collapsesFlatMeshes: boolean;
}

/** What it takes to pose a bone from its parent. A rig is one. */
export interface BoneHierarchy {
  readonly skeleton: Skeleton;
  readonly rules: Rules;
}

/** The rules of a version such as "4.3.2", or today's. */
export function rulesFor(version: string | undefined): Rules {
  const [, major = Infinity, minor = 0] = /(\d+)\.(\d+)/.exec(version ?? "")?.map(Number) ?? [];
  // Blender 2 counted in hundredths: "2.9" is 2.90.
  const release = major * 1000 + (major === 2 && minor < 10 ? minor * 10 : minor);
  const before = (laterMajor: number, laterMinor: number): boolean => release < laterMajor * 1000 + laterMinor;
  return {
    scaleOutsideRest: before(2, 81),
    separateVolumeScale: before(4, 0),
    dropsIdleChains: before(4, 0),
    quaternionSlack: before(3, 6) ? 0 : 6e-4,
    looseEulerWinding: before(3, 6),
    rotationLimitsOnLine: before(4, 2),
    collapsesFlatMeshes: before(5, 0),
  };
}

export function inheritScaleOf({ inherit_scale, use_inherit_scale }: Bone, rules: Rules): InheritScale {
  if (inherit_scale || use_inherit_scale !== false) return inherit_scale ?? "FULL";
  return rules.scaleOutsideRest ? "NONE_LEGACY" : "NONE";
}
