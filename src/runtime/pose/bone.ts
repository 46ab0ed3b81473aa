// Between a bone's basis and its pose.
import { mat4, vec3 } from "gl-matrix";
import { scaleAxes, scaleAxis } from "../../core/math/axes.js";
import { createMatrix, createVector, invert, isIdentity, type Mat4, multiplyAffine } from "../../core/math/matrix.js";
import type { FrameState, Pose } from "../../core/model/frame.js";
import type { BoneHierarchy } from "../../core/model/rules.js";
import { NONE } from "../../core/model/skeleton.js";
import { createInheritance, type Inheritance, inherit, inheritsAll } from "./inheritance.js";

const inherited = createInheritance();
const inverse = createMatrix();
const location = createVector();

function setTranslation(out: Mat4): void {
  out[12] = location[0];
  out[13] = location[1];
  out[14] = location[2];
}

/** `out` may be `basis`. */
export function basisToPose(out: Mat4, { axes, origin, postScale }: Inheritance, basis: Mat4): void {
  for (let i = 0; i < 3; i++) {
    location[i] = origin[i] * basis[12] + origin[4 + i] * basis[13] + origin[8 + i] * basis[14] + origin[12 + i];
  }
  multiplyAffine(out, axes, basis);
  scaleAxes(out, postScale);
  setTranslation(out);
}

/** The inverse of `basisToPose`; false if what is inherited is singular. `out` may be `boneToArmature`. */
export function poseToBasis(out: Mat4, { axes, origin, postScale }: Inheritance, boneToArmature: Mat4): boolean {
  let regular = invert(inverse, origin);
  vec3.transformMat4(location, mat4.getTranslation(location, boneToArmature), inverse);
  regular = invert(inverse, axes) && regular;
  mat4.multiply(out, inverse, boneToArmature);
  for (let axis = 0; axis < 3; axis++) scaleAxis(out, axis, postScale[axis] === 0 ? 0 : 1 / postScale[axis]);
  setTranslation(out);
  out[15] = 1;
  return regular && postScale[0] * postScale[1] * postScale[2] !== 0;
}

/** Poses one bone from its basis and its parent's pose, before any constraint or pin. */
export function poseBone(pose: Pose, rig: BoneHierarchy, state: FrameState, bone: number): void {
  const { skeleton } = rig;
  const out = pose.boneToArmature.at[bone];
  const parent = skeleton.parents[bone];
  const basis = state.bases.at[bone];
  if (state.parentRelative) {
    if (parent === NONE) mat4.copy(out, basis);
    else multiplyAffine(out, pose.boneToArmature.at[parent], basis);
    return;
  }
  let moved = basis;
  if (skeleton.isConnected[bone] && (basis[12] !== 0 || basis[13] !== 0 || basis[14] !== 0)) {
    moved = mat4.copy(out, basis) as Mat4;
    out[12] = out[13] = out[14] = 0;
  }
  if (!inheritsAll(skeleton, bone)) {
    basisToPose(out, inherit(inherited, rig, pose, bone), moved);
    return;
  }
  // Most bones of a control rig are never posed by hand.
  const offset = skeleton.restToParent.at[bone];
  const inParent = isIdentity(moved) ? offset : multiplyAffine(out, offset, moved);
  if (parent === NONE) mat4.copy(out, inParent);
  else multiplyAffine(out, pose.boneToArmature.at[parent], inParent);
}

/** Rest to pose, in armature space: what skinning blends. */
export function skinMatrix(out: Mat4, rig: BoneHierarchy, pose: Pose, bone: number): Mat4 {
  mat4.multiply(out, pose.boneToArmature.at[bone], rig.skeleton.armatureToRest.at[bone]);
  return out;
}
