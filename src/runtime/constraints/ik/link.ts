// A bone as the solver sees it: a joint at the end of its parent's tail, then a length. Scale plays no other part.
import { mat3, mat4, vec3 } from "gl-matrix";
import type { Bone } from "../../../../schemas/bone.js";
import { axisLength, axisLengths, normalizeAxes, X, Y, Z } from "../../../core/math/axes.js";
import { createMatrix, createVector, IDENTITY, type Mat4, pointAlongY } from "../../../core/math/matrix.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { PoseContext } from "../../../core/model/steps.js";
import { BallJoint } from "./ball-joint.js";
import { HingeJoint } from "./hinge-joint.js";
import { type Joint, JointSettings } from "./joint.js";
import type { LinearSystem } from "./linear-system.js";
import { createMat3, type Mat3 } from "./rotations.js";
import { Dial } from "./stops.js";

/** In lengths of the whole tree. */
const SHORTEST_STRETCH = 0.001;

const settings = new JointSettings();
const sizes = createVector();
const unit = createMatrix();
const toParent = createMat3();
const unrest = createMat3();

function unitAxes(out: Mat3, m: Mat4): Mat3 {
  mat4.copy(unit, m);
  normalizeAxes(unit);
  mat3.fromMat4(out, unit);
  return out;
}

export class Link {
  readonly boneToArmature: Mat4;
  readonly parentToArmature: Mat4;
  readonly restLength: number;
  /** The rest's axes within the parent's. */
  readonly rest = createMat3();
  /** The turn from the rest before IK. */
  readonly posed = createMat3();
  readonly length = new Dial();
  posedLength = 0;
  /** From the parent's tail to the head, along the parent's axes. */
  readonly offset = createVector();
  joint: Joint;
  /** The joint's columns, of which the last is one short of `endColumn`. */
  firstColumn = 0;
  endColumn = 0;

  // Where it is now, in the tree's space.
  readonly axes = createMat3();
  readonly head = createVector();
  readonly tail = createVector();

  readonly #ball = new BallJoint();
  readonly #hinge = new HingeJoint();

  constructor(
    { rig: { skeleton }, pose }: PoseContext,
    readonly bone: number,
    readonly parent: Link | undefined,
  ) {
    const parentBone = skeleton.parents[bone];
    this.boneToArmature = pose.boneToArmature.at[bone];
    this.parentToArmature = parentBone === NONE ? IDENTITY : pose.boneToArmature.at[parentBone];
    this.restLength = skeleton.lengths[bone];
    this.joint = this.#ball;
    const restToParent = skeleton.restToParent.at[bone];
    mat3.fromMat4(this.rest, restToParent);
    // Blender's rests are a little off unit length, and that shows. A real scale can come only from elsewhere.
    if (axisLengths(sizes, restToParent).some((size) => Math.abs(size - 1) > 0.01)) unitAxes(this.rest, restToParent);
  }

  /** The furthest that it can take the chain. */
  get extent(): number {
    return vec3.length(this.offset) + this.posedLength;
  }

  /** By how much the solver has lengthened it. */
  get stretch(): number {
    return this.posedLength > 0 ? this.length.value / this.posedLength : 1;
  }

  /** Reads the pose before IK, and adds the bone's freedoms to the system. */
  begin(entry: Bone, mayStretch: boolean, system: LinearSystem): void {
    this.#measure();
    settings.read(entry);
    this.joint = settings.free[X] && settings.free[Z] ? this.#ball : this.#hinge;
    this.firstColumn = system.columns;
    this.joint.begin(this.posed, settings, system);
    this.endColumn = system.columns;
    const stretch = mayStretch ? (entry.ik_stretch ?? 0) : 0;
    this.length.column = stretch > 0 ? system.addColumn(1 - stretch * stretch) : NONE;
    // A bone with every axis locked goes back to its rest, unless it stretches.
    if (stretch > 0 && this.endColumn === this.firstColumn) mat3.copy(this.joint.turn, this.posed);
  }

  /** Changes the unit of length. */
  rescale(factor: number): void {
    vec3.scale(this.offset, this.offset, factor);
    this.posedLength *= factor;
    this.length.set(this.length.column, this.posedLength);
    this.length.min = SHORTEST_STRETCH;
  }

  /** Needs the parent placed; the root starts at the origin, along `rootAxes`. */
  place(rootAxes: Mat3): void {
    const { parent, axes, head, tail } = this;
    if (parent) vec3.add(head, parent.tail, vec3.transformMat3(head, this.offset, parent.axes));
    mat3.multiply(axes, parent ? parent.axes : rootAxes, this.rest);
    mat3.multiply(axes, axes, this.joint.turn);
    for (let i = 0; i < 3; i++) tail[i] = head[i] + this.length.value * axes[3 + i];
  }

  /** `posed = restᵀ × unit(parent)⁻¹ × unit(pose)`. Any shear stays in it. */
  #measure(): void {
    const { boneToArmature, parentToArmature, posed, offset } = this;
    if (!mat3.invert(toParent, unitAxes(toParent, parentToArmature))) toParent.fill(0);
    mat3.multiply(posed, toParent, unitAxes(posed, boneToArmature));
    mat3.multiply(posed, mat3.transpose(unrest, this.rest), posed);
    this.posedLength = this.restLength * axisLength(boneToArmature, Y);
    if (!this.parent) return;
    pointAlongY(offset, parentToArmature, this.parent.restLength);
    for (let i = 0; i < 3; i++) offset[i] = boneToArmature[12 + i] - offset[i];
    vec3.transformMat3(offset, offset, toParent);
  }
}
