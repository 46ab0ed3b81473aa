// The work of one frame for a rig with constraints, sorted at compile time.
import type { FrameState, Pose } from "./frame.js";
import type { Rig } from "./rig.js";

/** What a step reads and writes. Each evaluator has its own. */
export interface Scene {
  readonly rig: Rig;
  readonly state: FrameState;
  readonly pose: Pose;
}

/** What a constraint points at. */
export interface Target {
  /** An index into the rig's objects. */
  readonly object: number;
  /** A bone of the armature, or NONE for the object itself. */
  readonly bone: number;
}

/** Moves several bones at once, as IK does. */
export interface ChainSolver {
  /** The bones that it writes, parents first. All descend from the first. */
  readonly bones: readonly number[];
  /** What it aims at: goals and curves. */
  readonly goals: readonly Target[];
  /** What else it reads, such as poles. */
  readonly reads: readonly Target[];
  /**
   * Makes one evaluator's working memory, and returns what runs each frame. That finds `bones` posed by their bases
   * and their other constraints, and overwrites their poses. `repose` poses one of them in that way again, after its
   * parent has moved; it leaves alone a bone that an earlier solver wrote.
   */
  start(scene: Scene, repose: (bone: number) => void): () => void;
}
