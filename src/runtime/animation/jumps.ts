import type { Curve } from "../../core/model/motion.js";

/** The keys at which a curve that was holding a value jumps to another. */
export function jumpsOf({ frames, keys }: Curve): { frame: number; size: number }[] {
  const jumps: { frame: number; size: number }[] = [];
  for (let key = 1; key < frames.length; key++) {
    const size = Math.abs(keys.value(key) - keys.value(key - 1));
    if (size > 0 && keys.style(key - 1).interpolation === "CONSTANT") jumps.push({ frame: frames[key], size });
  }
  return jumps;
}
