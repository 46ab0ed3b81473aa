import { mat4, vec3 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { unshear, X, Y, Z } from "../../../core/math/axes.js";
import { type EulerOrder, eulerToMatrix, matrixToEuler } from "../../../core/math/euler.js";
import { createMatrix, createVector } from "../../../core/math/matrix.js";
import { splitScale } from "../../../core/math/transform.js";
import { anglesNear, anglesOf, eulerOrderOf } from "../angles.js";
import { aimed, type Binder } from "../effect.js";
import { mixRotation, setAxes } from "../mix.js";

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
