import type { BulgeSettings } from "../../../schemas/constraints/shapes.js";

/** `excess` held within `room`: sharply, or along an arctangent as `smooth` nears 1. */
function soften(excess: number, room: number, smooth: number): number {
  const soft = room > 0 ? (room * Math.atan(excess / room)) / (Math.PI / 2) : 0;
  return smooth * soft + (1 - smooth) * Math.min(excess, room);
}

/** The factor for a bone's cross-section, given its rest length over its present length. */
export function bulgeFactor(settings: BulgeSettings, squash: number): number {
  const factor = settings.bulge === 1 ? squash : squash ** settings.bulge;
  if (factor > 1 && settings.use_bulge_max) {
    return 1 + soften(factor - 1, Math.max(settings.bulge_max, 1) - 1, settings.bulge_smooth);
  }
  if (factor < 1 && settings.use_bulge_min)
    return 1 - soften(1 - factor, 1 - settings.bulge_min, settings.bulge_smooth);
  return factor;
}
