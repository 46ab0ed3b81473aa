import { vec3 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLengths, getAxis, scaleAxes, Z } from "../../../core/math/axes.js";
import { createVector, IDENTITY } from "../../../core/math/matrix.js";
import { axisIn, lineOfSight, setAxes, signIn, squareTo } from "../aim.js";
import { aimed, type Binder } from "../effect.js";

const towards = createVector();
const up = createVector();
const sizes = createVector();

/** Only the lengths of the owner's axes are kept. Its up axis leans towards the space's Z, or the target's. */
export const trackTo: Binder<ConstraintOf<"TRACK_TO">> = (site) => {
  const axis = axisIn(site.settings.track_axis);
  const sign = signIn(site.settings.track_axis);
  const upAxis = axisIn(site.settings.up_axis);
  if (axis === upAxis) return undefined;
  return aimed(site, (owner, settings, target) => {
    if (lineOfSight(towards, owner, target) === 0) vec3.set(towards, 0, 0, -1);
    vec3.scale(towards, towards, sign);
    getAxis(up, settings.use_target_z ? target : IDENTITY, Z);
    if (squareTo(up, towards) === 0) vec3.set(up, 0, 1, 0);
    axisLengths(sizes, owner);
    setAxes(owner, axis, towards, upAxis, up);
    scaleAxes(owner, sizes);
  });
};
