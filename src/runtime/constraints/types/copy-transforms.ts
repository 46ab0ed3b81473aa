import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { unshear } from "../../../core/math/axes.js";
import type { Mat4 } from "../../../core/math/matrix.js";
import { aimed, type Binder } from "../effect.js";
import { mixTransforms } from "../mix.js";

type Settings = ConstraintOf<"COPY_TRANSFORMS">;

function apply(owner: Mat4, settings: Settings, target: Mat4): void {
  if (settings.remove_target_shear) unshear(target);
  mixTransforms(owner, target, settings.mix_mode);
}

export const copyTransforms: Binder<Settings> = (site) => aimed(site, apply, true);
