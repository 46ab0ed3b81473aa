import { mat4 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { createMatrix, invert } from "../../../core/math/matrix.js";
import { axisIn, signIn } from "../aim.js";
import { aimed, type Binder } from "../effect.js";

const onFloor = createMatrix();

/** Keeps the owner's origin on one side of a plane. The offset runs along the axis, whichever side is allowed. */
export const floor: Binder<ConstraintOf<"FLOOR">> = (site) => {
  const height = 12 + axisIn(site.settings.floor_location);
  const side = signIn(site.settings.floor_location);
  return aimed(site, (owner, { use_rotation, offset }, target) => {
    if (!use_rotation) {
      const level = target[height] + offset;
      if (side * (owner[height] - level) < 0) owner[height] = level;
      return;
    }
    invert(onFloor, target);
    mat4.multiply(onFloor, onFloor, owner);
    if (side * (onFloor[height] - offset) >= 0) return;
    onFloor[height] = offset;
    mat4.multiply(owner, target, onFloor);
  });
};
