// The colours of the heat map. Lightness rises all along it, so that it reads without telling hues apart.

import { GRADE_LIMITS } from "../../src/verdict/verify/grade.js";

export interface HeatScale {
  readonly size: number;
  readonly tolerance: number;
}

/** The shares of the rig's size that get the first and last colours. They are the same for every rig. */
export const HEAT_RANGE = [1e-4, GRADE_LIMITS.visible] as const;

export const HEAT_STOPS = ["#6e56b8", "#bc5cb0", "#f0787a", "#fdae4a", "#f7f273"];
export const WITHIN_TOLERANCE = "#525c6b";
export const NOT_COMPARED = "#2c313a";
/** Faces that the export lacks. They are also drawn with their edges, and let the model show through. */
export const MISSING = "#ff4d4d";

/** Where an error lies on the scale, from 0 to 1. The scale is logarithmic, so a slight error still shows. */
export function heatOf(error: number, { size }: HeatScale): number {
  const [low, high] = HEAT_RANGE;
  return Math.max(0, Math.min(1, Math.log(error / size / low) / Math.log(high / low)));
}
