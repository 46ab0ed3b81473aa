import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLengths, scaleAxis } from "../../../core/math/axes.js";
import { createVector, type Mat4 } from "../../../core/math/matrix.js";
import { axisIn } from "../aim.js";
import type { Binder } from "../effect.js";

type Settings = ConstraintOf<"MAINTAIN_VOLUME">;

const sizes = createVector();

/** The two other axes make up for the volume: as it is, or as the free axis suggests it. */
function apply(owner: Mat4, { free_axis, mode, volume }: Settings): void {
  const free = axisIn(free_axis);
  axisLengths(sizes, owner);
  let present = sizes[free];
  if (mode === "STRICT") present = sizes[0] * sizes[1] * sizes[2];
  else if (mode === "UNIFORM") present **= 3;
  if (present === 0) return;
  const factor = Math.sqrt(volume / present);
  scaleAxis(owner, (free + 1) % 3, factor);
  scaleAxis(owner, (free + 2) % 3, factor);
}

export const maintainVolume: Binder<Settings> = () => ({ apply });
