// From a frame's state to its pose.

import { mat4 } from "gl-matrix";
import { invert, isIdentity } from "../../core/math/matrix.js";
import type { BareRig } from "../../core/model/bare-rig.js";
import type { FrameState, Pose } from "../../core/model/frame.js";
import { ARMATURE } from "../../core/model/rig.js";
import type { PoseContext, Schedule, Step } from "../../core/model/steps.js";
import { poseBone } from "../pose/bone.js";
import { placeObject, placeObjects } from "../pose/object.js";

/** Applies the hierarchy to a frame's state. */
export function solvePose(pose: Pose, rig: BareRig, state: FrameState): void {
  const hasPins = state.pins.size > 0;
  for (let bone = 0; bone < rig.skeleton.count; bone++) {
    const pin = hasPins ? state.pins.get(bone) : undefined;
    if (pin) pose.boneToArmature.at[bone].set(pin);
    else poseBone(pose, rig, state, bone);
  }
  placeObjects(pose, rig, state);
}

/** A cycle has no right answer. Going round it a few times gives the pose that Blender settles on, if it settles. */
const ROUNDS_OF_A_CYCLE = 3;

/** Applies the hierarchy, the constraints and the chain solvers to a frame's state. */
export class ConstrainedSolver {
  /** For each step, a bone to pose or a function to call. */
  readonly #tasks: (number | (() => void))[];

  constructor(
    private readonly context: PoseContext,
    private readonly schedule: Schedule,
    steps: readonly Step[],
  ) {
    this.#tasks = steps.map((step) => this.#taskOf(step));
  }

  solve(): void {
    const { rig, state, pose } = this.context;
    const { hasCycle } = this.schedule;
    // A cycle starts from the plain hierarchy, so that no frame depends on the one before.
    if (hasCycle) solvePose(pose, rig, state);
    for (let round = hasCycle ? ROUNDS_OF_A_CYCLE : 1; round > 0; round--) {
      for (const task of this.#tasks) {
        if (typeof task === "number") this.#pose(task);
        else task();
      }
    }
  }

  #taskOf(step: Step): number | (() => void) {
    if (step.kind === "bone") return step.bone;
    if (step.kind === "object") return () => this.#place(step.object);
    const { bones } = step.solver;
    const solve = step.solver.start(this.context, (bone) => {
      if (!step.solvedBefore.has(bone)) this.#pose(bone);
    });
    return () => {
      solve();
      for (let i = 0; i < bones.length; i++) this.#takePin(bones[i]);
    };
  }

  #place(object: number): void {
    const { rig, state, pose } = this.context;
    placeObject(pose, rig, state, object);
    if (object !== ARMATURE) return;
    invert(this.context.worldToArmature, pose.objectToWorld.at[ARMATURE]);
    this.context.armatureIsWorld = isIdentity(pose.objectToWorld.at[ARMATURE]);
  }

  #takePin(bone: number): boolean {
    const { state, pose } = this.context;
    const pin = state.pins.size > 0 ? state.pins.get(bone) : undefined;
    if (pin) pose.boneToArmature.at[bone].set(pin);
    return pin !== undefined;
  }

  #pose(bone: number): void {
    if (this.#takePin(bone)) return;
    const { context } = this;
    const { rig, state, pose } = context;
    poseBone(pose, rig, state, bone);
    const stack = this.schedule.stacks[bone];
    if (stack.length === 0) return;

    const matrix = pose.boneToArmature.at[bone];
    const x = matrix[12];
    const y = matrix[13];
    const z = matrix[14];
    if (!context.armatureIsWorld) mat4.multiply(matrix, pose.objectToWorld.at[ARMATURE], matrix);
    for (let i = 0; i < stack.length; i++) stack[i].apply(matrix, context);
    if (!context.armatureIsWorld) mat4.multiply(matrix, context.worldToArmature, matrix);
    if (!rig.skeleton.isConnected[bone]) return;
    // Constraints see a connected bone move, but its head goes back to its parent's tail.
    matrix[12] = x;
    matrix[13] = y;
    matrix[14] = z;
  }
}
