import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLengths, normalizeAxes, scaleAxes } from "../../../core/math/axes.js";
import { createVector, type Mat4 } from "../../../core/math/matrix.js";
import { holdInBox } from "../box.js";
import type { Binder } from "../effect.js";

type Settings = ConstraintOf<"LIMIT_SCALE">;

const sizes = createVector();

/** Limits the axes' lengths, so a mirror stays, and so does an axis of length zero. */
function apply(owner: Mat4, settings: Settings): void {
  holdInBox(axisLengths(sizes, owner), 0, settings);
  normalizeAxes(owner);
  scaleAxes(owner, sizes);
}

export const limitScale: Binder<Settings> = () => ({ apply });
