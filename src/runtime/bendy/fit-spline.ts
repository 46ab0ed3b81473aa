// From a B-Bone's handles and settings to its spline, at rest or in a pose.

import { mat4, vec3 } from "gl-matrix";
import type { Bone } from "../../../schemas/bone.js";
import { axisLengths, getAxis, normalizeAxes, Y } from "../../core/math/axes.js";
import { createMatrix, createVector, invert, type MatrixList, pointAlongY, type Vec3 } from "../../core/math/matrix.js";
import type { FrameState, Pose } from "../../core/model/frame.js";
import type { BoneHierarchy } from "../../core/model/rules.js";
import { NONE, type Skeleton } from "../../core/model/skeleton.js";
import { poseToBasis } from "../pose/bone.js";
import { createInheritance, inherit } from "../pose/inheritance.js";
import { type BoneEnd, createEndShape, readEndShape } from "./ends.js";
import { rollOf } from "./roll.js";

interface SplineEnd {
  /** From this end to its Bézier control point. */
  readonly handle: Vec3;
  /** X and Z widen the joints. Y shares out the curve's length between the two ends. */
  readonly scale: Vec3;
  /** One number, in radians. */
  readonly roll: Float64Array;
}

/**
 * All that a B-Bone's joints depend on. The curve runs from the origin to the tail on +Y, in the bone's axes with
 * `stretch` taken out of them, so that unequal scale does not distort its arcs.
 */
export interface Spline {
  readonly start: SplineEnd;
  readonly end: SplineEnd;
  readonly stretch: Vec3;
  /** The fields above are views of this, so that two splines are quickly compared. */
  readonly numbers: Float64Array;
}

export function createSpline(): Spline {
  const numbers = new Float64Array(17);
  const endAt = (at: number): SplineEnd => ({
    handle: numbers.subarray(at, at + 3),
    scale: numbers.subarray(at + 3, at + 6),
    roll: numbers.subarray(at + 6, at + 7),
  });
  return { start: endAt(0), end: endAt(7), stretch: numbers.subarray(14), numbers };
}

export interface BendySetup {
  readonly skeleton: Skeleton;
  readonly bone: number;
  readonly start: BoneEnd;
  readonly end: BoneEnd;
}

const armatureToSpline = createMatrix();
const handleMatrix = createMatrix();
const travel = createVector();

/** Blender takes scale out of the spline's space only where the axes' lengths differ by more than this. */
const UNEQUAL = 1e-6;

function enterSpace(stretch: Vec3, boneToArmature: Float64Array): void {
  mat4.copy(armatureToSpline, boneToArmature);
  axisLengths(stretch, boneToArmature);
  if (Math.abs(stretch[0] - stretch[1]) > UNEQUAL || Math.abs(stretch[1] - stretch[2]) > UNEQUAL) {
    normalizeAxes(armatureToSpline);
  } else vec3.set(stretch, 1, 1, 1);
  invert(armatureToSpline, armatureToSpline);
}

/** The way that a handle would have the curve run at its end, from head to tail, at any length. */
function steer(out: Vec3, { skeleton }: BendySetup, end: BoneEnd, matrices: MatrixList, tail: number): void {
  const { handle, follows, side, joinsBendy } = end;
  if (follows === "direction") vec3.scale(out, getAxis(out, handleMatrix, Y), skeleton.lengths[handle]);
  else if (follows === "movement") {
    const rest = skeleton.restToArmature.at[handle];
    for (let i = 0; i < 3; i++) travel[i] = matrices.at[handle][12 + i] - rest[12 + i];
    const m = armatureToSpline;
    for (let i = 0; i < 3; i++) out[i] = m[i] * travel[0] + m[4 + i] * travel[1] + m[8 + i] * travel[2];
  } else if (side === "start") {
    vec3.negate(out, mat4.getTranslation(out, handleMatrix));
    if (joinsBendy) out[1] += tail;
  } else {
    pointAlongY(out, handleMatrix, skeleton.lengths[handle]);
    if (!joinsBendy) out[1] -= tail;
  }
}

/** Where two B-Bones join, the first one's end turns and scales to meet the second, which is left as it is. */
const takesAfterHandle = ({ handle, side, joinsBendy }: BoneEnd): boolean =>
  handle !== NONE && !(side === "start" && joinsBendy);

/** Leaves a unit direction in `out.handle`, and the roll that meets the handle's. */
function aim(out: SplineEnd, setup: BendySetup, end: BoneEnd, matrices: MatrixList, tail: number): void {
  vec3.zero(out.handle);
  if (end.handle !== NONE) {
    mat4.multiply(handleMatrix, armatureToSpline, matrices.at[end.handle]);
    steer(out.handle, setup, end, matrices, tail);
  }
  const squared = vec3.squaredLength(out.handle);
  if (squared <= (1e-5 * setup.skeleton.lengths[setup.bone]) ** 2) vec3.set(out.handle, 0, 1, 0);
  else vec3.scale(out.handle, out.handle, 1 / Math.sqrt(squared));
  out.roll[0] = takesAfterHandle(end) ? rollOf(handleMatrix, out.handle) : 0;
}

/** Aims both ends, with handles of the length that makes the curve an arc of a circle. */
function aimBoth(out: Spline, setup: BendySetup, matrices: MatrixList): void {
  enterSpace(out.stretch, matrices.at[setup.bone]);
  const tail = setup.skeleton.lengths[setup.bone] * out.stretch[1];
  aim(out.start, setup, setup.start, matrices, tail);
  aim(out.end, setup, setup.end, matrices, tail);
  const cosine = vec3.dot(out.start.handle, out.end.handle);
  const halfCosine = cosine < -1 + 1e-5 ? 0 : Math.sqrt((1 + cosine) / 2);
  const reach = (2 * tail) / (3 * (1 + halfCosine));
  vec3.scale(out.start.handle, out.start.handle, reach);
  vec3.scale(out.end.handle, out.end.handle, -reach);
}

const shape = createEndShape();
const handleScale = createVector();

/** Applies the bone's own settings, and `handleScale`, to an end that has been aimed. */
function adjust(spline: Spline, end: BoneEnd, bones: readonly Bone[], bone: number, posed: boolean): void {
  const { handle, scale, roll } = end.side === "start" ? spline.start : spline.end;
  readEndShape(shape, bones[bone], end.side, posed);
  const easing = (bones[bone].use_scale_easing ? shape.scale[1] : 1) * (end.easesWithHandle ? handleScale[1] : 1);
  vec3.scale(handle, handle, shape.ease * easing);
  handle[0] += shape.curveX * easing * spline.stretch[0];
  handle[2] += shape.curveZ * easing * spline.stretch[2];
  for (let axis = 0; axis < 3; axis++) {
    scale[axis] = shape.scale[axis] * (end.scalesWithHandle[axis] ? handleScale[axis] : 1);
  }
  roll[0] += shape.roll;
  if (end.side === "start" && end.handle !== NONE && bones[bone].use_endroll_as_inroll) {
    roll[0] += readEndShape(shape, bones[end.handle], "end", posed).roll;
  }
}

const inherited = createInheritance();

/** The handle's own scale, constraints included, without what it inherits. */
function measureHandle(end: BoneEnd, rig: BoneHierarchy, pose: Pose): void {
  if (takesAfterHandle(end) && (end.easesWithHandle || end.scalesWithHandle.includes(true))) {
    poseToBasis(handleMatrix, inherit(inherited, rig, pose, end.handle), pose.boneToArmature.at[end.handle]);
    axisLengths(handleScale, handleMatrix);
  } else vec3.set(handleScale, 1, 1, 1);
}

/** The part of the rest spline that no action can change. */
export function aimRestSpline(setup: BendySetup): Spline {
  const aimed = createSpline();
  aimBoth(aimed, setup, setup.skeleton.restToArmature);
  return aimed;
}

export function fitRestSpline(out: Spline, aimed: Spline, setup: BendySetup, bones: readonly Bone[]): Spline {
  out.numbers.set(aimed.numbers);
  vec3.set(handleScale, 1, 1, 1);
  adjust(out, setup.start, bones, setup.bone, false);
  adjust(out, setup.end, bones, setup.bone, false);
  return out;
}

export function fitPosedSpline(
  out: Spline,
  setup: BendySetup,
  rig: BoneHierarchy,
  state: FrameState,
  pose: Pose,
): Spline {
  aimBoth(out, setup, pose.boneToArmature);
  measureHandle(setup.start, rig, pose);
  adjust(out, setup.start, state.bones, setup.bone, true);
  measureHandle(setup.end, rig, pose);
  adjust(out, setup.end, state.bones, setup.bone, true);
  return out;
}
