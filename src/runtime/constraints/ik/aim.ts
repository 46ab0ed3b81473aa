// From a constraint's targets to a goal and a pole in the tree's space.
import { mat3, mat4, quat, vec3 } from "gl-matrix";
import { normalizeAxes } from "../../../core/math/axes.js";
import { copyTranslation, createMatrix, invert, type Mat4, pointAlongY, type Vec3 } from "../../../core/math/matrix.js";
import { createTransform, decompose } from "../../../core/math/transform.js";
import { ARMATURE } from "../../../core/model/rig.js";
import type { PoseContext, Target } from "../../../core/model/steps.js";
import { targetToWorld } from "../target.js";
import type { IkSettings } from "./chain.js";
import type { Goal } from "./goal.js";
import type { Link } from "./link.js";

const toTree = createMatrix();
const wanted = createTransform();
const present = createTransform();

export class TreeSpace {
  readonly #worldToTree = createMatrix();

  constructor(readonly context: PoseContext) {}

  /** Call when the root has its pose before IK. */
  moveTo(root: Link): void {
    mat4.copy(toTree, root.parentToArmature);
    normalizeAxes(toTree);
    copyTranslation(toTree, root.boneToArmature);
    mat4.multiply(toTree, this.context.pose.objectToWorld.at[ARMATURE], toTree);
    invert(this.#worldToTree, toTree);
  }

  locate(out: Vec3, target: Target): void {
    mat4.getTranslation(out, this.#targetToTree(target));
  }

  /** With less than full `influence`, the goal lies that far along from where the tip is now. */
  aim(goal: Goal, target: Target, settings: IkSettings, influence: number): void {
    goal.positionWeight = settings.use_location ? settings.weight : 0;
    goal.rotationWeight = settings.use_rotation ? settings.orient_weight : 0;
    this.locate(goal.position, target);
    normalizeAxes(toTree);
    mat3.fromMat4(goal.axes, toTree);
    if (influence === 1) return;

    const { quaternionSlack } = this.context.rig.rules;
    decompose(wanted, toTree, quaternionSlack);
    mat4.multiply(toTree, this.#worldToTree, this.context.pose.objectToWorld.at[ARMATURE]);
    mat4.multiply(toTree, toTree, goal.tip.boneToArmature);
    decompose(present, toTree, quaternionSlack);
    vec3.lerp(goal.position, pointAlongY(present.location, toTree, goal.tip.restLength), goal.position, influence);
    mat3.fromQuat(goal.axes, quat.slerp(wanted.rotation, present.rotation, wanted.rotation, influence));
  }

  #targetToTree(target: Target): Mat4 {
    mat4.multiply(toTree, this.#worldToTree, targetToWorld(toTree, this.context.pose, target));
    return toTree;
  }
}
