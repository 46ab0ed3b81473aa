import type { MatrixList, Vec3 } from "../math/matrix.js";
import type { FrameState, Pose } from "./frame.js";
import type { BoneHierarchy } from "./rules.js";

/** A bone that bends along a curve. Its `segments + 1` joints, from head to tail, deform in its place. */
export interface BendyBone {
  readonly segments: number;
  /** The other bones whose final poses `bend` reads. */
  readonly handles: readonly number[];
  /** Each joint's rest. An action can key the rest shape: `bend` then rewrites these, and counts in `restChanges`. */
  readonly restToArmature: MatrixList;
  readonly armatureToRest: MatrixList;
  readonly restChanges: number;
  /** The place along the bone, from 0 to `segments`, that moves a point of the rest pose in armature space. */
  locate(point: Vec3): number;
  /** Each joint's pose within the bone's pose. It lasts until the next call. */
  bend(rig: BoneHierarchy, state: FrameState, pose: Pose): MatrixList;
}

/** The first of the two joints that share a place. The second one's share is `place` less this. */
export const jointBefore = ({ segments }: BendyBone, place: number): number =>
  Math.min(Math.floor(place), segments - 1);
