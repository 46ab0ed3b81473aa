// The Cycles modifier repeats the keys, from `first` to `last`, on either side.
import type { Cycles } from "../../../schemas/motion.js";

function strengthAt(cycles: Cycles, frame: number): number {
  const strength = cycles.use_influence ? cycles.influence : 1;
  if (!cycles.use_restricted_range) return strength;
  const sinceStart = frame - cycles.frame_start;
  const untilEnd = cycles.frame_end - frame;
  if (sinceStart < 0 || untilEnd < 0) return 0;
  if (cycles.blend_in !== 0 && sinceStart <= cycles.blend_in) return (strength * sinceStart) / cycles.blend_in;
  if (cycles.blend_out !== 0 && untilEnd <= cycles.blend_out) return (strength * untilEnd) / cycles.blend_out;
  return strength;
}

/** Which repeat the frame is in: 1 just after the keys, −1 just before, and 0 where the modifier does nothing. */
function repeatAt(cycles: Cycles, first: number, last: number, frame: number): number {
  const before = frame < first;
  const repeat = Math.ceil((before ? first - frame : frame - last) / (last - first));
  const most = before ? cycles.cycles_before : cycles.cycles_after;
  if (repeat <= 0 || (most > 0 && repeat > most) || modeAt(cycles, before) === "NONE") return 0;
  return before ? -repeat : repeat;
}

const modeAt = (cycles: Cycles, before: boolean): Cycles["mode_after"] =>
  before ? cycles.mode_before : cycles.mode_after;

/** The frame at which to read the keys. */
export function cycleFrame(cycles: Cycles, first: number, last: number, frame: number): number {
  const repeat = repeatAt(cycles, first, last, frame);
  if (repeat === 0) return frame;
  const within = frame - repeat * (last - first);
  const backwards = modeAt(cycles, repeat < 0) === "MIRROR" && repeat % 2 !== 0;
  const strength = strengthAt(cycles, frame);
  return strength * (backwards ? first + last - within : within) + (1 - strength) * frame;
}

/** How many times to add the keys' rise. Blender weighs this by the strength at the folded frame. */
export function cycleOffset(cycles: Cycles, first: number, last: number, frame: number, folded: number): number {
  if (modeAt(cycles, frame < first) !== "REPEAT_OFFSET") return 0;
  if (cycles.use_restricted_range && (frame < cycles.frame_start || frame > cycles.frame_end)) return 0;
  return repeatAt(cycles, first, last, frame) * strengthAt(cycles, folded);
}

/** Whether the curve joins up with itself for ever, in which case automatic handles are smooth across the seam. */
export function isSeamless(cycles: Cycles | undefined): boolean {
  if (!cycles || cycles.use_restricted_range || cycles.use_influence) return false;
  const repeats = [cycles.mode_before, cycles.mode_after].every((mode) => mode.startsWith("REPEAT"));
  return repeats && cycles.cycles_before === 0 && cycles.cycles_after === 0;
}
