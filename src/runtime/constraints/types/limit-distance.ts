import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { createVector, type Mat4 } from "../../../core/math/matrix.js";
import { lineOfSight } from "../aim.js";
import { aimed, type Binder, checkMeasured } from "../effect.js";

type Settings = ConstraintOf<"LIMIT_DISTANCE">;

const towards = createVector();

/** A `distance` of 0 asks Blender to take the present one. */
function apply(owner: Mat4, { distance, limit_mode }: Settings, target: Mat4): void {
  const present = lineOfSight(towards, owner, target);
  const allowedSide = present < distance ? "LIMITDIST_INSIDE" : "LIMITDIST_OUTSIDE";
  if (distance === 0 || limit_mode === allowedSide) return;
  for (let i = 0; i < 3; i++) owner[12 + i] = target[12 + i] - distance * towards[i];
}

export const limitDistance: Binder<Settings> = (site, rig) => {
  const effect = aimed(site, apply);
  if (effect) checkMeasured(site, rig, "distance");
  return effect;
};
