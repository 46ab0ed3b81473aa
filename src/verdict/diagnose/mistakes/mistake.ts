// A mistake is a few changes to the way from a rig to its values. The evaluator knows none of them.
import type { SpaceName } from "../../../../schemas/expected.js";
import type { FrameState } from "../../../core/model/frame.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Moment, Motion } from "../../../core/model/motion.js";
import type { Reference } from "../../../core/model/reference.js";
import type { Rig } from "../../../core/model/rig.js";
import type { Posed } from "../../../runtime/compare/pose-differences.js";
import type { SkinnedMesh } from "../../../runtime/skin/skinner.js";
import type { Describe } from "../fault.js";

/** A rig with its channels and its pose at one frame. A mistake reads and changes them. */
export interface Evaluation extends Posed {
  readonly state: FrameState;
}

/** Fills the evaluation's state and pose. */
export type Posing = (moment: Moment) => void;

export interface SkinJob extends Posed {
  readonly mesh: Mesh;
  readonly space: SpaceName;
  readonly withNormals: boolean;
}

/** The result lasts until the mesh is next skinned, and may be written to. */
export type Skinning = (job: SkinJob) => SkinnedMesh;

/** The stages, in the order in which they run. Each is optional. */
export interface Stages {
  /** A variant of the rig, which shares all that it does not change. */
  rig?(rig: Rig): Rig;
  /** The frame that is played in place of the one asked for. */
  frame?(frame: number, motion: Motion): number;
  /** Changes the state between the motion and the hierarchy. */
  channels?(evaluation: Evaluation, moment: Moment): void;
  /** Changes the bones' poses. Objects then follow their bones. */
  bones?(evaluation: Evaluation): void;
  /** Makes a pose out of others, as an engine does between its keys. */
  between?(next: Posing, evaluation: Evaluation): Posing;
  /** Changes the finished pose. Nothing follows. */
  placement?(evaluation: Evaluation): void;
  skin?(next: Skinning): Skinning;
  /** Takes the given values back to Blender's conventions, keeping their number and order. */
  undo?(reference: Reference, rig: Rig): Reference;
}

export interface Mistake extends Stages {
  readonly describe: Describe;
  /** A rare form is tried alone. Where pairs are tried without evidence, it is used only if it is the best of its cause. */
  readonly rare?: boolean;
}

export const rare = (mistake: Mistake, isRare = true): Mistake => ({ ...mistake, rare: isRare });
