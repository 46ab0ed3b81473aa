import { vec3 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLengths, getAxis, scaleAxes } from "../../../core/math/axes.js";
import { createVector, determinant } from "../../../core/math/matrix.js";
import { axisIn, lineOfSight, normalize, setAxes, signIn, squareTo } from "../aim.js";
import { aimed, type Binder } from "../effect.js";

const towards = createVector();
const locked = createVector();
const sizes = createVector();

/** Turns about the locked axis until the tracking one is nearest the target. Shear and a mirror are lost. */
export const lockedTrack: Binder<ConstraintOf<"LOCKED_TRACK">> = (site) => {
  const axis = axisIn(site.settings.track_axis);
  const sign = signIn(site.settings.track_axis);
  const lockAxis = axisIn(site.settings.lock_axis);
  if (axis === lockAxis) return undefined;
  return aimed(site, (owner, _settings, target) => {
    lineOfSight(towards, owner, target);
    normalize(getAxis(locked, owner, lockAxis));
    if (squareTo(towards, locked) === 0 || determinant(owner) === 0) return;
    vec3.scale(towards, towards, sign);
    axisLengths(sizes, owner);
    setAxes(owner, axis, towards, lockAxis, locked);
    scaleAxes(owner, sizes);
  });
};
