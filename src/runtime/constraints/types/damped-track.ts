import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { createVector } from "../../../core/math/matrix.js";
import { axisIn, lineOfSight, signIn, swing } from "../aim.js";
import { aimed, type Binder } from "../effect.js";

const towards = createVector();

export const dampedTrack: Binder<ConstraintOf<"DAMPED_TRACK">> = (site) => {
  const axis = axisIn(site.settings.track_axis);
  const sign = signIn(site.settings.track_axis);
  return aimed(site, (owner, _settings, target) => {
    if (lineOfSight(towards, owner, target) > 0) swing(owner, axis, sign, towards);
  });
};
