import type { ConstraintOf } from "../../../../schemas/constraints.js";
import type { Mat4 } from "../../../core/math/matrix.js";
import { holdInBox } from "../box.js";
import type { Binder } from "../effect.js";

type Settings = ConstraintOf<"LIMIT_LOCATION">;

const apply = (owner: Mat4, settings: Settings): void => holdInBox(owner, 12, settings);

export const limitLocation: Binder<Settings> = () => ({ apply });
