// The working memory of one frame. An evaluator owns one of each, and every stage writes into them.
import type { Bone } from "../../schemas/bone.js";
import { createMatrixList, type Mat4, type MatrixList } from "../math/matrix.js";
import type { Rig } from "./rig.js";

/** What a motion says at one frame, before the hierarchy is applied. */
export interface FrameState {
  /** Laid out as in a Stance. */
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

export function createFrameState({ stance, skeleton }: Rig): FrameState {
  const bases = createMatrixList(stance.bases.at.length);
  bases.data.set(stance.bases.data);
  return {
    channels: stance.channels.slice(),
    bases,
    parentRelative: false,
    bones: skeleton.bones,
    pins: skeleton.pins,
  };
}

export function createPose(rig: Rig): Pose {
  return { boneToArmature: createMatrixList(rig.skeleton.count), objectToWorld: createMatrixList(rig.objects.length) };
}
