// The slopes and weights of an FBX curve's cubic keys. A file stores those that the user set, and the rest follow rules.

/** The bits of a key's flags. They describe the span from that key to the next, and the key's own tangent. */
export const KEY = {
  constant: 0x2,
  cubic: 0x8,
  /** With `constant`: the span has the next key's value. */
  holdsNext: 0x100,
  tcb: 0x200,
  user: 0x400,
  /** Flat if a neighbour has the same value. */
  clamped: 0x1000,
  timeIndependent: 0x2000,
  /** No steeper than keeps both handles between the neighbours' values. */
  neverOvershoots: 0x4000,
  weightedStart: 0x1000000,
  weightedEnd: 0x2000000,
} as const;

/** The span from one key to the next. Slopes are per second, and a weight is a handle's share of the span's time. */
export interface Span {
  readonly flags: number;
  startSlope: number;
  endSlope: number;
  readonly startWeight: number;
  readonly endWeight: number;
}

export const PLAIN_WEIGHT = 1 / 3;

/** A key among its neighbours. A side is undefined where the curve ends. */
interface Neighbourhood {
  readonly flags: number;
  readonly before: Side | undefined;
  readonly after: Side | undefined;
}

interface Side {
  /** Of the straight line to the neighbour. */
  readonly slope: number;
  readonly seconds: number;
  readonly weight: number;
}

/** A bias of 1 leans a tangent wholly onto the line to the next key. Past 5 it also adds a slope of its own. */
const excessSlope = (bias: number): number => 40 * Math.max(0, Math.abs(bias) - 5) ** 2;

function autoSlope({ flags, before, after }: Neighbourhood, bias: number): number {
  const leans = !(flags & KEY.timeIndependent);
  if (flags & KEY.clamped && (before?.slope === 0 || after?.slope === 0)) return 0;
  if (!before || !after) {
    const only = before ?? after;
    if (!only || flags & KEY.neverOvershoots) return 0;
    return only.slope + (leans ? Math.sign(bias) * excessSlope(bias) : 0);
  }
  // Between the neighbours. Unless time is left out of it, both sides count alike however long they are.
  const shareBefore = leans ? 0.5 : before.seconds / (before.seconds + after.seconds);
  let slope = shareBefore * before.slope + (1 - shareBefore) * after.slope;
  if (leans) {
    const gap = (bias > 0 ? after : before).slope - slope;
    slope += Math.abs(bias) * gap + Math.sign(Math.abs(gap) > 1e-5 ? gap : bias) * excessSlope(bias);
  }
  if (!(flags & KEY.neverOvershoots)) return slope;
  const sign = Math.sign(slope);
  const steepest = (side: Side): number => (side.weight > 0 ? Math.max(0, (sign * side.slope) / side.weight) : 0);
  return sign * Math.min(sign * slope, steepest(before), steepest(after));
}

/** Kochanek and Bartels' tangents, coming in and going out. */
function tcbSlopes({ before, after }: Neighbourhood, [tension, continuity, bias]: Float32Array): [number, number] {
  const scale = (1 - tension) * (before && after ? 0.5 : 1);
  const [behind, ahead] = [(1 + bias) * (before?.slope ?? 0), (1 - bias) * (after?.slope ?? 0)];
  const mix = (lean: number): number => scale * ((1 - lean) * behind + (1 + lean) * ahead);
  return [mix(continuity), mix(-continuity)];
}

/** `data` has four floats. The third's bits are two weights in ten-thousandths. */
function storedSpan(flags: number, data: Float32Array, straight: number): Span {
  const plain = { flags, startWeight: PLAIN_WEIGHT, endWeight: PLAIN_WEIGHT };
  if (flags & KEY.constant) return { ...plain, startSlope: 0, endSlope: 0 };
  if (!(flags & KEY.cubic)) return { ...plain, startSlope: straight, endSlope: straight };
  const [start, end] = new Uint16Array(data.buffer, data.byteOffset + 8, 2);
  if (flags & KEY.tcb) return { ...plain, startSlope: 0, endSlope: 0 };
  return {
    flags,
    startSlope: data[0],
    endSlope: data[1],
    startWeight: flags & KEY.weightedStart ? Math.min(1, start / 10_000) : PLAIN_WEIGHT,
    endWeight: flags & KEY.weightedEnd ? Math.min(1, end / 10_000) : PLAIN_WEIGHT,
  };
}

/** One span for each key; the last leads nowhere. `attributeOf` gives a key's flags and its four floats. */
export function spansOf(
  seconds: Float64Array,
  values: ArrayLike<number>,
  attributeOf: (key: number) => readonly [flags: number, data: Float32Array],
): Span[] {
  const lengthOf = (key: number): number => seconds[key + 1] - seconds[key];
  const straight = (key: number): number => (lengthOf(key) > 0 ? (values[key + 1] - values[key]) / lengthOf(key) : 0);
  const spans = Array.from(seconds, (_, key) => storedSpan(...attributeOf(key), straight(key)));
  const side = (key: number, weight: number): Side | undefined =>
    lengthOf(key) > 0 ? { slope: straight(key), seconds: lengthOf(key), weight } : undefined;

  for (const [key, span] of spans.entries()) {
    const { flags } = span;
    if ((flags & (KEY.constant | KEY.cubic)) !== KEY.cubic || (flags & (KEY.user | KEY.tcb)) === KEY.user) continue;
    const previous: Span | undefined = spans[key - 1];
    const around = { flags, before: previous && side(key - 1, previous.endWeight), after: side(key, span.startWeight) };
    // An automatic key stores its bias, in percent, where a slope would be. The side that comes in has it negated.
    const [incoming, outgoing] =
      flags & KEY.tcb
        ? tcbSlopes(around, attributeOf(key)[1])
        : [autoSlope(around, -(previous?.endSlope ?? 0) / 100), autoSlope(around, span.startSlope / 100)];
    if (previous) previous.endSlope = incoming;
    span.startSlope = outgoing;
  }
  return spans;
}
