import type { Moment } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import type { Cost } from "../../runtime/compare/meter.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import type { Baking, Measured } from "../bake/baking.js";
import type { LoadedRig } from "../document/load.js";

/** A rig, what an edit made of it, and how far apart the two were when played. */
export interface Edit {
  /** Its issues include what the edit found. */
  readonly loaded: LoadedRig;
  readonly result: Rig;
  /** The result's moments that were played. */
  readonly moments: readonly Moment[];
  /** The rig's moments that were baked, if any were. The result depends on what was assumed in evaluating them. */
  readonly bakedMoments?: readonly Moment[];
  readonly cost: Cost;
  readonly tolerances: Tolerances;
}

export function bakedEdit({ loaded, moments, tolerances }: Baking, { edited, cost }: Measured): Edit {
  const result = edited.player.rig;
  return { loaded, result, moments: moments.map(edited.momentFor), bakedMoments: moments, cost, tolerances };
}
