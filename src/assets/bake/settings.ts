import type { Moment, Motion } from "../../core/model/motion.js";

/** One clip to bake: which motion, and at which frames. */
export interface ClipPlan {
  readonly motion: Motion;
  /** In rising order of their frames. */
  readonly moments: readonly Moment[];
  /** Added to a frame of the motion to give the clip's. */
  readonly shift: number;
  /** True for a clip whose tracks may be carried over as they are. */
  readonly keepsKeys: boolean;
}

export interface BakeSettings {
  /** As in an SMD: one tree of joints in the world, which only move and turn, and which carry every mesh. */
  readonly isRigid: boolean;
  /** Whether joints that would shear are rearranged, and meshes that move within the armature get joints. */
  readonly flatten: boolean;
  /** Whether B-Bones that bend get a joint at each end of each segment. */
  readonly segments: boolean;
  readonly keepsPreserveVolume: boolean;
  /** Whether the document's own pose is part of the result, beside the clips. */
  readonly keepsPose: boolean;
  /** 1 for each bone that gets a joint. Default: all. */
  readonly keptBones?: Uint8Array;
  /** Whether the kept bones are joined into one tree. */
  readonly hasOneRoot?: boolean;
  /** For each bone, the kept one that takes its weights, or NONE for the neutral joint. Default: itself. */
  readonly weightTargets?: Int32Array;
  /** The rig's size, and the distance that counts as a difference, in world units. */
  readonly size: number;
  readonly tolerance: number;
}

/** Shear or scale below this, as a fraction, moves nothing in the rig by as much as the tolerance. */
export const negligibleStrain = ({ size, tolerance }: BakeSettings): number =>
  Math.max(2e-6, size > 0 ? Math.min(1e-2, tolerance / size / 4) : 0);
