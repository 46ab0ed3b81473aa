// Robert Penner's easing curves, as Blender varies them. Each shape rises from 0 to 1 as t does, starting slowly.
import type { EasedInterpolation } from "../../../schemas/motion.js";
import { TURN } from "../../core/math/numbers.js";
import type { KeyStyle } from "../../core/model/keys.js";

const EXPO_FLOOR = 2 ** -10;

/** Four parabolic hops, each with its centre and its height above the floor. */
function bounceIn(t: number): number {
  const at = (1 - t) * 2.75;
  const centre = at < 1 ? 0 : at < 2 ? 1.5 : at < 2.5 ? 2.25 : 2.625;
  const height = at < 1 ? 1 : at < 2 ? 1 / 4 : at < 2.5 ? 1 / 16 : 1 / 64;
  return height - (at - centre) ** 2;
}

const SHAPES: Record<Exclude<EasedInterpolation, "ELASTIC">, (t: number, overshoot: number) => number> = {
  SINE: (t) => 1 - Math.cos((t * Math.PI) / 2),
  QUAD: (t) => t ** 2,
  CUBIC: (t) => t ** 3,
  QUART: (t) => t ** 4,
  QUINT: (t) => t ** 5,
  EXPO: (t) => (2 ** (10 * (t - 1)) - EXPO_FLOOR) / (1 - EXPO_FLOOR),
  CIRC: (t) => 1 - Math.sqrt(1 - t * t),
  BACK: (t, overshoot) => t * t * ((overshoot + 1) * t - overshoot),
  BOUNCE: bounceIn,
};

/** A spring's distance from where it settles, `t` of the way through its decay. It starts at `change` and dies away. */
function spring(key: KeyStyle, t: number, span: number, change: number, bothEnds: boolean): number {
  const period = (key.period ?? 4.1) || span * (bothEnds ? 0.45 : 0.3);
  const amplitude = key.amplitude ?? 0.8;
  const reaches = amplitude !== 0 && amplitude >= Math.abs(change);
  const lead = reaches ? (period / TURN) * Math.asin(change / amplitude) : period / 4;
  let swing = reaches ? amplitude : change;
  if (!reaches && change !== 0) {
    // Too small an amplitude is blended up to the whole change over the first quarter period.
    const share = amplitude / Math.abs(change);
    const progress = Math.min(1, (t * span) / Math.abs(lead));
    swing *= share * progress + (1 - progress);
  }
  return swing * 2 ** (-10 * t) * Math.sin(((t * span + lead) * TURN) / period);
}

/** How far the slow-starting form has moved, of `change`, at t. */
function easeIn(key: KeyStyle, t: number, span: number, change: number, bothEnds: boolean): number {
  const kind = key.interpolation as EasedInterpolation;
  if (kind === "ELASTIC") return spring(key, 1 - t, span, change, bothEnds);
  return change * SHAPES[kind](t, (key.back ?? 1.70158) * (bothEnds ? 1.525 : 1));
}

/** How far the value has moved from the key's, `elapsed` frames into the `span` over which it moves by `change`. */
export function ease(key: KeyStyle, elapsed: number, span: number, change: number): number {
  const t = elapsed / span;
  const { interpolation, easing = "AUTO" } = key;
  if (easing === "EASE_IN_OUT") {
    if (t < 0.5) return easeIn(key, 2 * t, span, change, true) / 2;
    return change - easeIn(key, 2 - 2 * t, span, change, true) / 2;
  }
  const isDynamic = interpolation === "BACK" || interpolation === "BOUNCE" || interpolation === "ELASTIC";
  const out = easing === "EASE_OUT" || (easing === "AUTO" && isDynamic);
  return out ? change - easeIn(key, 1 - t, span, change, false) : easeIn(key, t, span, change, false);
}
