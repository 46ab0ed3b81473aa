// The work of one frame for a rig with constraints, sorted at compile time.

import type { Mat4 } from "../math/matrix.js";
import type { BareRig } from "./bare-rig.js";
import type { FrameState, Pose } from "./frame.js";

/** What a step reads and writes. Each evaluator has its own. */
export interface PoseContext {
  readonly rig: BareRig;
  readonly state: FrameState;
  readonly pose: Pose;
  /** These two are up to date once the armature is placed. */
  readonly worldToArmature: Mat4;
  /** Whether the armature's space is the world's, as it mostly is. Nothing then has to be carried between them. */
  armatureIsWorld: boolean;
}

/** What a constraint points at. */
export interface ConstraintTarget {
  /** An index into the rig's objects. */
  readonly object: number;
  /** A bone of the armature, or NONE for the object itself. */
  readonly bone: number;
}

export interface Read extends ConstraintTarget {
  /** It needs the pose after IK, even from within the same chain. */
  readonly isFinal?: boolean;
}

/** A constraint that changes its owner alone. */
export interface BoundConstraint {
  readonly reads: readonly Read[];
  apply(boneToWorld: Mat4, context: PoseContext): void;
}

/** Moves several bones at once, as IK does. */
export interface ChainSolver {
  /** The bones that it writes, parents first. All descend from the first. */
  readonly bones: readonly number[];
  /** What it aims at: goals and curves. */
  readonly goals: readonly ConstraintTarget[];
  /** What else it reads, such as poles. */
  readonly reads: readonly ConstraintTarget[];
  /**
   * Makes one evaluator's working memory, and returns what runs each frame. That finds `bones` posed by their bases
   * and their other constraints, and overwrites their poses. `repose` poses one of them in that way again, unless
   * an earlier solver has moved it.
   */
  start(context: PoseContext, repose: (bone: number) => void): () => void;
}

export type Step =
  | { readonly kind: "bone"; readonly bone: number }
  | { readonly kind: "object"; readonly object: number }
  /** `solvedBefore` has those of its bones that an earlier solver moves. */
  | { readonly kind: "chain"; readonly solver: ChainSolver; readonly solvedBefore: ReadonlySet<number> };

export interface Schedule {
  /** Each comes after all that it reads, unless it is in a cycle. */
  readonly steps: readonly Step[];
  /** Each bone's constraints, in the order that they apply. */
  readonly stacks: readonly (readonly BoundConstraint[])[];
  /** For each step, the positions of the steps that it reads from. */
  readonly needs: readonly (readonly number[])[];
  readonly hasCycle: boolean;
}
