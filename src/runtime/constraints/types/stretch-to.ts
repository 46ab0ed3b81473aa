import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLengths, getAxis, normalizeAxes, scaleAxes, unshear, X, Y, Z } from "../../../core/math/axes.js";
import { createVector, type Mat4 } from "../../../core/math/matrix.js";
import { axisIn, lineOfSight, setAxes, squareTo, swing } from "../aim.js";
import { bulgeFactor } from "../bulge.js";
import { aimed, type Binder, checkMeasured } from "../effect.js";

type Settings = ConstraintOf<"STRETCH_TO">;

const towards = createVector();
const kept = createVector();
const sizes = createVector();

function keepVolume(settings: Settings, stretch: number): void {
  // With no length left, there is no volume to keep.
  if (settings.volume === "NO_VOLUME" || stretch === 0) return;
  const bulge = bulgeFactor(settings, 1 / stretch);
  if (settings.volume === "VOLUME_XZX") {
    sizes[X] *= Math.sqrt(bulge);
    sizes[Z] *= Math.sqrt(bulge);
  } else sizes[axisIn(settings.volume)] *= bulge;
}

/** Y reaches the target. A `rest_length` of 0 asks Blender to take the present distance. */
function apply(owner: Mat4, settings: Settings, target: Mat4): void {
  if (settings.keep_axis === "SWING_Y") unshear(owner);
  axisLengths(sizes, owner);
  normalizeAxes(owner);
  const distance = lineOfSight(towards, owner, target);
  const rest = settings.rest_length * sizes[Y];
  const stretch = rest > 0 ? distance / rest : 1;
  sizes[Y] *= stretch;
  keepVolume(settings, stretch);

  if (settings.keep_axis === "SWING_Y") swing(owner, Y, 1, towards);
  else {
    const axis = axisIn(settings.keep_axis);
    squareTo(getAxis(kept, owner, axis), towards);
    setAxes(owner, Y, towards, axis, kept);
  }
  scaleAxes(owner, sizes);
}

export const stretchTo: Binder<Settings> = (site, rig) => {
  const effect = aimed(site, apply);
  if (effect) checkMeasured(site, rig, "rest_length");
  return effect;
};
