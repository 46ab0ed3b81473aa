import type { BoxSettings } from "../../../schemas/constraints/limit.js";

/** Holds three numbers, from `values[at]` on, within the limits that are switched on. The maximum has the last word. */
export function holdInBox(values: Float64Array, at: number, box: BoxSettings): void {
  if (box.use_min_x) values[at] = Math.max(values[at], box.min_x);
  if (box.use_min_y) values[at + 1] = Math.max(values[at + 1], box.min_y);
  if (box.use_min_z) values[at + 2] = Math.max(values[at + 2], box.min_z);
  if (box.use_max_x) values[at] = Math.min(values[at], box.max_x);
  if (box.use_max_y) values[at + 1] = Math.min(values[at + 1], box.max_y);
  if (box.use_max_z) values[at + 2] = Math.min(values[at + 2], box.max_z);
}
