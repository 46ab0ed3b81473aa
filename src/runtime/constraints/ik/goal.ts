// An IK constraint's goal and pole, in the tree's space.
import { mat3, mat4, quat, vec3 } from "gl-matrix";
import { normalizeAxes, Y } from "../../../core/math/axes.js";
import {
  copyTranslation,
  createMatrix,
  createVector,
  invert,
  type Mat4,
  pointAlongY,
  type Vec3,
} from "../../../core/math/matrix.js";
import { createTransform, decompose } from "../../../core/math/transform.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { ConstraintTarget, PoseContext } from "../../../core/model/steps.js";
import { targetToWorld } from "../spaces.js";
import type { IkSettings } from "./chain.js";
import type { LinearSystem } from "./linear-system.js";
import type { Link } from "./link.js";
import { columnOf, createMat3, sineVector } from "./rotations.js";

const error = createVector();
const effect = createVector();
const headToTip = createVector();
const difference = createMat3();

/** Where one constraint wants the end of its chain, in the tree's space. */
export class Goal {
  readonly position = createVector();
  readonly axes = createMat3();
  /** 0 for a part that is not wanted. */
  positionWeight = 0;
  rotationWeight = 0;
  #positionRow = NONE;
  #rotationRow = NONE;
  #positionShare = 0;
  #rotationShare = 0;
  /** The longest error that one iteration tries to mend. */
  #stride = 0;

  constructor(public tip: Link) {}

  /** Adds its rows, which count by the root of their share of all the weight. */
  begin(system: LinearSystem, totalWeight: number): void {
    this.#positionShare = Math.sqrt(this.positionWeight / totalWeight);
    this.#rotationShare = Math.sqrt(this.rotationWeight / totalWeight);
    this.#positionRow = this.positionWeight > 0 ? system.addRows() : NONE;
    this.#rotationRow = this.rotationWeight > 0 ? system.addRows() : NONE;

    // Half the mean extent of the chain's parts. A bone that both turns and stretches is two parts.
    let extent = 0;
    let parts = 0;
    for (let link: Link | undefined = this.tip; link; link = link.parent) {
      extent += link.extent;
      parts += link.length.column !== NONE && link.endColumn > link.firstColumn ? 2 : 1;
    }
    this.#stride = extent / parts / 2;
  }

  /** Writes its errors, and the effect on them of each freedom between the root and the tip. */
  linearize(system: LinearSystem): void {
    if (this.#positionRow !== NONE) this.#linearizePosition(system);
    if (this.#rotationRow !== NONE) this.#linearizeRotation(system);
  }

  #linearizePosition(system: LinearSystem): void {
    const row = this.#positionRow;
    const share = this.#positionShare;
    const distance = vec3.length(vec3.subtract(error, this.position, this.tip.tail));
    const part = distance > this.#stride ? this.#stride / distance : 1;
    system.setError(row, error, share * part);
    for (let link: Link | undefined = this.tip; link; link = link.parent) {
      vec3.subtract(headToTip, this.tip.tail, link.head);
      for (let column = link.firstColumn; column < link.endColumn; column++) {
        vec3.cross(effect, link.joint.axisOf(effect, column, link.axes), headToTip);
        system.setEffect(row, column, effect, share);
      }
      if (link.length.column !== NONE) system.setEffect(row, link.length.column, columnOf(effect, link.axes, Y), share);
    }
  }

  #linearizeRotation(system: LinearSystem): void {
    const row = this.#rotationRow;
    const share = this.#rotationShare;
    mat3.multiply(difference, this.axes, mat3.transpose(difference, this.tip.axes));
    system.setError(row, sineVector(error, difference), share);
    for (let link: Link | undefined = this.tip; link; link = link.parent) {
      for (let column = link.firstColumn; column < link.endColumn; column++) {
        system.setEffect(row, column, link.joint.axisOf(effect, column, link.axes), share);
      }
    }
  }
}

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

  locate(out: Vec3, target: ConstraintTarget): void {
    mat4.getTranslation(out, this.#targetToTree(target));
  }

  /** With less than full `influence`, the goal lies that far along from where the tip is now. */
  aim(goal: Goal, target: ConstraintTarget, settings: IkSettings, influence: number): void {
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

  #targetToTree(target: ConstraintTarget): Mat4 {
    mat4.multiply(toTree, this.#worldToTree, targetToWorld(toTree, this.context.pose, target));
    return toTree;
  }
}
