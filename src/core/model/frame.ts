// The working memory of one frame. An evaluator owns one of each, and every stage writes into them.
import type { Bone } from "../../../schemas/bone.js";
import { createMatrixList, type Mat4, type MatrixList } from "../math/matrix.js";
import type { BaseChannels } from "./channels.js";
import type { Skeleton } from "./skeleton.js";

/** What a motion says at one frame, before the hierarchy is applied. */
export interface FrameState {
  /** The nodes' runs of channels, then the shape keys' values. */
  readonly channels: Float64Array;
  /** Each node's `matrix_basis`; while `parentRelative`, a bone's whole transform relative to its parent. */
  readonly bases: MatrixList;
  /** True while a clip plays: no flags, constraints or pins apply. */
  parentRelative: boolean;
  /** The bones' entries with their keyed settings at this frame's values. Read constraint, IK and B-Bone settings here. */
  bones: readonly Bone[];
  /** The skeleton's pins, and expected poses that stand in for unmodelled bones. */
  pins: ReadonlyMap<number, Mat4>;
}

export interface Pose {
  /** `PoseBone.matrix`. */
  readonly boneToArmature: MatrixList;
  readonly objectToWorld: MatrixList;
}

export function createFrameState({
  baseChannels,
  skeleton,
}: {
  baseChannels: BaseChannels;
  skeleton: Skeleton;
}): FrameState {
  const bases = createMatrixList(baseChannels.bases.at.length);
  bases.data.set(baseChannels.bases.data);
  return {
    channels: baseChannels.channels.slice(),
    bases,
    parentRelative: false,
    bones: skeleton.bones,
    pins: skeleton.pins,
  };
}

export function createPose(rig: { skeleton: Skeleton; objects: readonly unknown[] }): Pose {
  return { boneToArmature: createMatrixList(rig.skeleton.count), objectToWorld: createMatrixList(rig.objects.length) };
}
