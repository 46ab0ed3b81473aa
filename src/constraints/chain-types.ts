import type { ChainSolver } from "../model/steps.js";
import type { BareRig, Site } from "./site.js";

/** Given every constraint of its type that is not muted for good, in the order of the bones. */
export type ChainPlanner = (rig: BareRig, sites: readonly Site[]) => ChainSolver[];

/** The constraint types that move a chain of bones, rather than their owner alone. */
export const CHAIN_TYPES: ReadonlyMap<string, ChainPlanner> = new Map<string, ChainPlanner>([]);
