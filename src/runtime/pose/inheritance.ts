// What a bone takes from its parent. P is the parent's pose, R the parent's rest, O the bone's rest within R.
import { mat4, vec3 } from "gl-matrix";
import { axisLengths, normalizeAxes, scaleAxes, unshear, volumeLengths } from "../../core/math/axes.js";
import {
  copyTranslation,
  createMatrix,
  createVector,
  determinant,
  IDENTITY,
  type Mat4,
  multiplyAffine,
  type Vec3,
} from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import type { BoneHierarchy } from "../../core/model/rules.js";
import { NONE, type Skeleton } from "../../core/model/skeleton.js";

/** The pose has the axes of `axes × basis × diag(postScale)`, and its origin is `origin` applied to the location. */
export interface Inheritance {
  readonly axes: Mat4;
  readonly origin: Mat4;
  readonly postScale: Vec3;
}

export function createInheritance(): Inheritance {
  return { axes: createMatrix(), origin: createMatrix(), postScale: createVector() };
}

const sizes = createVector();
const scaling = createMatrix();

function scaleByMeanSize(axes: Mat4, parentPose: Mat4): void {
  sizes[0] = sizes[1] = sizes[2] = Math.cbrt(Math.abs(determinant(parentPose)));
  scaleAxes(axes, sizes);
}

function inheritWithRotation(
  { axes, postScale }: Inheritance,
  rig: BoneHierarchy,
  bone: number,
  parentPose: Mat4,
): void {
  const mode = rig.skeleton.inheritScale[bone];
  mat4.copy(axes, parentPose);
  if (mode === "FULL" || mode === "FIX_SHEAR") return; // P
  if (mode !== "NONE_LEGACY") unshear(axes);
  if (mode === "ALIGNED") axisLengths(postScale, axes); // the sizes go along the child's own axes
  normalizeAxes(axes); // unit(unshear(P)); NONE_LEGACY: unit(P)
  if (mode === "AVERAGE") scaleByMeanSize(axes, parentPose); // × ∛|det P|
}

function inheritWithoutRotation(
  { axes, postScale }: Inheritance,
  rig: BoneHierarchy,
  bone: number,
  parentPose: Mat4,
): void {
  const { skeleton } = rig;
  mat4.copy(axes, skeleton.restToArmature.at[skeleton.parents[bone]]);
  switch (skeleton.inheritScale[bone]) {
    case "FULL":
      axisLengths(sizes, parentPose);
      if (rig.rules.scaleOutsideRest)
        mat4.multiply(axes, mat4.fromScaling(scaling, sizes), axes); // diag(sizes(P)) × R
      else scaleAxes(axes, sizes); // R × diag(sizes(P))
      break;
    case "FIX_SHEAR":
      scaleAxes(axes, volumeLengths(sizes, parentPose)); // R × diag(volumeSizes(P))
      break;
    case "ALIGNED":
      volumeLengths(postScale, parentPose); // R, with the sizes along the child's own axes
      break;
    case "AVERAGE":
      scaleByMeanSize(axes, parentPose); // R × ∛|det P|
      break;
    default: // R
  }
}

/** Whether the pose is simply `P × O × basis`, as it is with Blender's default flags. */
export const inheritsAll = ({ inheritScale, inheritsRotation, hasLocalLocation }: Skeleton, bone: number): boolean =>
  inheritsRotation[bone] === 1 && hasLocalLocation[bone] === 1 && inheritScale[bone] === "FULL";

/** Needs the parent's pose. */
export function inherit(out: Inheritance, rig: BoneHierarchy, pose: Pose, bone: number): Inheritance {
  const { skeleton } = rig;
  const parent = skeleton.parents[bone];
  const offset = skeleton.restToParent.at[bone];
  const parentPose = parent === NONE ? IDENTITY : pose.boneToArmature.at[parent];
  vec3.set(out.postScale, 1, 1, 1);

  multiplyAffine(out.origin, parentPose, offset);
  if (parent === NONE) mat4.copy(out.axes, offset);
  else {
    if (skeleton.inheritsRotation[bone]) inheritWithRotation(out, rig, bone, parentPose);
    else inheritWithoutRotation(out, rig, bone, parentPose);
    multiplyAffine(out.axes, out.axes, offset);
    if (skeleton.inheritScale[bone] === "FIX_SHEAR") unshear(out.axes);
  }

  // Without local location the bone starts at the same place, but moves along its parent's axes.
  if (!skeleton.hasLocalLocation[bone]) {
    for (let i = 0; i < 12; i++) out.origin[i] = parentPose[i];
  }
  copyTranslation(out.axes, out.origin);
  return out;
}
