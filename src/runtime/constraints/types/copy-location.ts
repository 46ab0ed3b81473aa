import type { ConstraintOf } from "../../../../schemas/constraints.js";
import type { Mat4 } from "../../../core/math/matrix.js";
import { aimed, type Binder } from "../effect.js";

type Settings = ConstraintOf<"COPY_LOCATION">;

function apply(owner: Mat4, settings: Settings, target: Mat4): void {
  const kept = settings.use_offset ? 1 : 0;
  if (settings.use_x) owner[12] = kept * owner[12] + (settings.invert_x ? -target[12] : target[12]);
  if (settings.use_y) owner[13] = kept * owner[13] + (settings.invert_y ? -target[13] : target[13]);
  if (settings.use_z) owner[14] = kept * owner[14] + (settings.invert_z ? -target[14] : target[14]);
}

export const copyLocation: Binder<Settings> = (site) => aimed(site, apply);
