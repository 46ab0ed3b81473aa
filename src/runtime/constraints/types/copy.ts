// The constraints that copy the target's location, rotation, scale or whole transform.

import { mat4, vec3 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLength, axisLengths, scaleAxis, unshear, X, Y, Z } from "../../../core/math/axes.js";
import { type EulerOrder, eulerToMatrix, matrixToEuler } from "../../../core/math/euler.js";
import { createMatrix, createVector, determinant, type Mat4 } from "../../../core/math/matrix.js";
import { splitScale } from "../../../core/math/transform.js";
import { anglesNear, anglesOf, eulerOrderOf } from "../angles.js";
import { aimed, type Binder } from "../effect.js";
import { mixRotation, mixTransforms, setAxes } from "../mix.js";

export const copyLocation: Binder<ConstraintOf<"COPY_LOCATION">> = (site) =>
  aimed(site, (owner, settings, target) => {
    const kept = settings.use_offset ? 1 : 0;
    if (settings.use_x) owner[12] = kept * owner[12] + (settings.invert_x ? -target[12] : target[12]);
    if (settings.use_y) owner[13] = kept * owner[13] + (settings.invert_y ? -target[13] : target[13]);
    if (settings.use_z) owner[14] = kept * owner[14] + (settings.invert_z ? -target[14] : target[14]);
  });

const own = createVector();
const copied = createVector();
const sizes = createVector();
const ownAxes = createMatrix();
const rotation = createMatrix();
const ROTATE_ABOUT = [mat4.rotateX, mat4.rotateY, mat4.rotateZ];

/** Settles one of the copied angles. The old Offset mode turns by the owner's angle first, which changes all three. */
function settle(axis: number, isUsed: boolean, isInverted: boolean, mode: string, order: EulerOrder): void {
  if (!isUsed) {
    copied[axis] = mode === "REPLACE" || mode === "OFFSET" ? own[axis] : 0;
    return;
  }
  if (mode === "OFFSET") {
    ROTATE_ABOUT[axis](rotation, eulerToMatrix(rotation, copied, order), own[axis]);
    matrixToEuler(copied, rotation, order);
  }
  if (isInverted) copied[axis] = -copied[axis];
}

/** Works on Euler angles: the target's, without its shear, in the form that is closest to the owner's. */
export const copyRotation: Binder<ConstraintOf<"COPY_ROTATION">> = (site, rig) => {
  const order = eulerOrderOf(rig, site.bone, site.settings.euler_order);
  const { rules } = rig;
  return aimed(site, (owner, settings, target) => {
    const mode = settings.mix_mode ?? (settings.use_offset ? "OFFSET" : "REPLACE");
    anglesOf(own, owner, order);
    unshear(target);
    anglesNear(copied, target, order, own, rules);
    settle(X, settings.use_x, settings.invert_x, mode, order);
    settle(Y, settings.use_y, settings.invert_y, mode, order);
    settle(Z, settings.use_z, settings.invert_z, mode, order);
    if (mode === "ADD") vec3.add(copied, copied, own);
    splitScale(ownAxes, sizes, owner);
    mixRotation(ownAxes, eulerToMatrix(rotation, copied, order), mode);
    setAxes(owner, ownAxes, sizes);
  });
};

type CopyScale = ConstraintOf<"COPY_SCALE">;

/** With all three axes it is the true volume, which differs from the product under shear. */
function volumeOf(target: Mat4, { use_x, use_y, use_z }: CopyScale): number {
  if (use_x && use_y && use_z) return Math.abs(determinant(target));
  return (use_x ? sizes[X] : 1) * (use_y ? sizes[Y] : 1) * (use_z ? sizes[Z] : 1);
}

function copySize(owner: Mat4, axis: number, settings: CopyScale): void {
  const own = axisLength(owner, axis);
  let size = settings.power === 1 ? sizes[axis] : sizes[axis] ** settings.power;
  if (settings.use_offset) size = settings.use_add ? size + own - 1 : size * own;
  if (own > 0) scaleAxis(owner, axis, size / own);
}

function applyCopyScale(owner: Mat4, settings: CopyScale, target: Mat4): void {
  const isUniform = settings.use_make_uniform;
  axisLengths(sizes, target);
  if (isUniform) sizes.fill(Math.cbrt(volumeOf(target, settings)));
  if (isUniform || settings.use_x) copySize(owner, X, settings);
  if (isUniform || settings.use_y) copySize(owner, Y, settings);
  if (isUniform || settings.use_z) copySize(owner, Z, settings);
}

export const copyScale: Binder<CopyScale> = (site) => aimed(site, applyCopyScale);

type CopyTransforms = ConstraintOf<"COPY_TRANSFORMS">;

function applyCopyTransforms(owner: Mat4, settings: CopyTransforms, target: Mat4): void {
  if (settings.remove_target_shear) unshear(target);
  mixTransforms(owner, target, settings.mix_mode);
}

export const copyTransforms: Binder<CopyTransforms> = (site) => aimed(site, applyCopyTransforms, true);
