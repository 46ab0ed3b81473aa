import type { ChainSolver } from "../../core/model/steps.js";
import { planIk } from "./ik/plan.js";
import type { BareRig, Site } from "./site.js";
import { planSplineIk } from "./spline-ik/plan.js";

/** Given every constraint of its type (muted ones too), in the order of the bones. */
type ChainPlanner = (rig: BareRig, sites: readonly Site[]) => ChainSolver[];

/** The constraint types that move a chain of bones, rather than their owner alone. */
export const CHAIN_TYPES: ReadonlyMap<string, ChainPlanner> = new Map<string, ChainPlanner>([
  ["IK", planIk],
  ["SPLINE_IK", planSplineIk],
]);
