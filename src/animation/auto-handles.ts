// Blender's default handles: Auto Clamped, smoothed for continuous acceleration.
// They reach a third of the way to the next key, so each is a slope. The slopes are those of the smoothest cubic
// spline that does not overshoot any key: a diagonally dominant system with bounds, which relaxation solves.
import type { Keyframe } from "../../schemas/motion.js";

export type Handle = readonly [frame: number, value: number];

interface Side {
  readonly neighbour: number;
  readonly span: number;
  readonly secant: number;
}

/** Each sweep at least halves the error. */
const SWEEPS = 48;

function sideBetween(keys: readonly Keyframe[], from: number, neighbour: number): Side | undefined {
  if (from < 0 || from + 1 >= keys.length) return undefined;
  const span = keys[from + 1].co[0] - keys[from].co[0];
  return span > 0 ? { neighbour, span, secant: (keys[from + 1].co[1] - keys[from].co[1]) / span } : undefined;
}

/** The slope of a handle that the document gives. */
function givenSlope({ co, handle_left, handle_right }: Keyframe): number | undefined {
  const handle = handle_right ?? handle_left;
  if (!handle) return undefined;
  return handle[0] === co[0] ? 0 : (handle[1] - co[1]) / (handle[0] - co[0]);
}

/** The slope that makes the acceleration continuous at a key (or zero at an end), within the bounds of no overshoot. */
function relaxedSlope(sides: readonly Side[], slopes: Float64Array): number {
  let pull = 0;
  let stiffness = 0;
  let low = -Infinity;
  let high = Infinity;
  for (const { neighbour, span, secant } of sides) {
    pull += (3 * secant - slopes[neighbour]) / span;
    stiffness += 2 / span;
    low = Math.max(low, Math.min(0, 3 * secant));
    high = Math.min(high, Math.max(0, 3 * secant));
  }
  return stiffness > 0 ? Math.min(high, Math.max(low, pull / stiffness)) : 0;
}

/** Both handles of every key: the document's where it gives them. `ends` is how the curve goes on past its keys. */
export function resolveHandles(keys: readonly Keyframe[], ends: "flat" | "free" | "seamless"): [Handle, Handle][] {
  if (keys.every((key) => key.handle_left && key.handle_right)) {
    return keys.map((key) => [key.handle_left as Handle, key.handle_right as Handle]);
  }
  const last = keys.length - 1;
  const wraps = ends === "seamless";
  const around = keys.map((_, key) => [
    wraps && key === 0 ? sideBetween(keys, last - 1, last - 1) : sideBetween(keys, key - 1, key - 1),
    wraps && key === last ? sideBetween(keys, 0, 1) : sideBetween(keys, key, key + 1),
  ]);

  const slopes = Float64Array.from(keys, (key) => givenSlope(key) ?? 0);
  const free = [...keys.keys()]
    .filter((key) => givenSlope(keys[key]) === undefined && (ends !== "flat" || (key > 0 && key < last)))
    .map((key) => ({ key, sides: around[key].filter((side) => side !== undefined) }));
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const { key, sides } of free) slopes[key] = relaxedSlope(sides, slopes);
  }

  return keys.map(({ co, handle_left, handle_right }, key) => {
    const [before, after] = around[key];
    const handleAt = (reach: number): Handle => [co[0] + reach / 3, co[1] + (slopes[key] * reach) / 3];
    return [
      handle_left ?? handleAt(-((before ?? after)?.span ?? 3)),
      handle_right ?? handleAt((after ?? before)?.span ?? 3),
    ];
  });
}
