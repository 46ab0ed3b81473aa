import { createMatrix } from "../../core/math/matrix.js";
import { createFrameState, createPose, type FrameState, type Pose } from "../../core/model/frame.js";
import type { Moment } from "../../core/model/motion.js";
import { oncePer } from "../../core/model/once-per.js";
import type { Rig } from "../../core/model/rig.js";
import { Animator } from "../animation/animator.js";
import { bonesOfSkins } from "../skin/deformations.js";
import type { OutputSpace } from "../skin/placement.js";
import { type SkinnedMesh, Skinner } from "../skin/skinner.js";
import { stepsFor } from "./schedule.js";
import { ConstrainedSolver, solvePose } from "./solve-pose.js";

/**
 * A moment of a rig goes in; the bones' and objects' matrices and the skinned vertices come out.
 * It owns its memory, so each result lasts until the next call.
 */
export class Evaluator {
  readonly state: FrameState;
  readonly pose: Pose;
  readonly #animator: Animator;
  readonly #constrained: ConstrainedSolver | undefined;
  readonly #skinners: Skinner[] = [];

  /** With `onlyBones`, the pose is right only for those and the objects: other bones' constraints may be skipped. */
  constructor(
    readonly rig: Rig,
    onlyBones?: Iterable<number>,
  ) {
    this.state = createFrameState(rig);
    this.pose = createPose(rig);
    this.#animator = new Animator(rig, this.state);
    const context = {
      rig,
      state: this.state,
      pose: this.pose,
      worldToArmature: createMatrix(),
      armatureIsWorld: false,
    };
    const { schedule } = rig;
    this.#constrained =
      schedule && new ConstrainedSolver(context, schedule, onlyBones ? stepsFor(schedule, onlyBones) : schedule.steps);
  }

  /** Fills `state` from the moment's motion. */
  animate(moment: Moment): FrameState {
    this.#animator.play(moment);
    return this.state;
  }

  /** Fills `pose` from `state` as it stands. */
  solve(): Pose {
    if (this.#constrained && !this.state.parentRelative) this.#constrained.solve();
    else solvePose(this.pose, this.rig, this.state);
    return this.pose;
  }

  evaluate(moment: Moment): Pose {
    this.animate(moment);
    return this.solve();
  }

  /** Deforms a mesh by `state` and `pose` as they stand. */
  skin(mesh: number, space: OutputSpace, withNormals = false): SkinnedMesh {
    this.#skinners[mesh] ??= new Skinner(this.rig, this.rig.meshes[mesh]);
    return this.#skinners[mesh].skin(this.state, this.pose, space, withNormals);
  }
}

/** Nobody writes to its state or pose, so it need not evaluate the same moment twice in a row. */
class SharedEvaluator extends Evaluator {
  #last: Moment | undefined;

  override evaluate(moment: Moment): Pose {
    if (this.#last && this.#last.motion === moment.motion && this.#last.frame === moment.frame) return this.pose;
    this.#last = undefined;
    super.evaluate(moment);
    this.#last = moment;
    return this.pose;
  }
}

/** Preparing a mesh takes as long as skinning it many times, so those who only read a rig's poses share an evaluator. */
export const sharedEvaluator = oncePer((rig: Rig): Evaluator => new SharedEvaluator(rig));

/** Its objects and meshes are right, but it may skip the bones that they do not depend on. */
export const sharedSkinEvaluator = oncePer((rig: Rig): Evaluator => new SharedEvaluator(rig, bonesOfSkins(rig)));
