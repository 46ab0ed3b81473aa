import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLengths, unshear, X, Y, Z } from "../../../core/math/axes.js";
import { eulerToMatrix } from "../../../core/math/euler.js";
import { createMatrix, createVector } from "../../../core/math/matrix.js";
import { TURN } from "../../../core/math/numbers.js";
import { anglesOf, eulerOrderOf } from "../angles.js";
import type { Binder } from "../effect.js";
import { setAxes } from "../mix.js";

const holdOnLine = (angle: number, min: number, max: number): number => Math.min(Math.max(angle, min), max);

/** The same, but for limits that are the wrong way round. */
const holdOnLegacyLine = (angle: number, min: number, max: number): number =>
  angle > max ? max : Math.max(angle, min);

/** The limits mark an arc of the circle, and an angle outside it goes to the nearer end. */
function holdOnCircle(angle: number, min: number, max: number): number {
  if (max <= min) return min;
  const middle = (min + max) / 2;
  return holdOnLine(angle - TURN * Math.round((angle - middle) / TURN), min, max);
}

const angles = createVector();
const sizes = createVector();
const rotation = createMatrix();

/** It takes out shear even with no limit switched on, and rigs use it for that. */
export const limitRotation: Binder<ConstraintOf<"LIMIT_ROTATION">> = (site, rig) => {
  const order = eulerOrderOf(rig, site.bone, site.settings.euler_order);
  const { rotationLimitsOnLine } = rig.rules;
  return {
    apply(owner, settings) {
      unshear(owner);
      if (!(settings.use_limit_x || settings.use_limit_y || settings.use_limit_z)) return;
      const today = settings.use_legacy_behavior ? holdOnLegacyLine : holdOnCircle;
      const hold = rotationLimitsOnLine ? holdOnLine : today;
      anglesOf(angles, owner, order);
      if (settings.use_limit_x) angles[X] = hold(angles[X], settings.min_x, settings.max_x);
      if (settings.use_limit_y) angles[Y] = hold(angles[Y], settings.min_y, settings.max_y);
      if (settings.use_limit_z) angles[Z] = hold(angles[Z], settings.min_z, settings.max_z);
      setAxes(owner, eulerToMatrix(rotation, angles, order), axisLengths(sizes, owner));
    },
  };
};
