// An FBX animation curve: one number over time.
import { keyAtOrBefore } from "../../../../runtime/animation/search.js";
import type { Fields, Numbers } from "../container/record.js";
import type { Header } from "./header.js";
import type { FbxObject } from "./objects.js";
import { KEY, PLAIN_WEIGHT, type Span, spansOf } from "./tangents.js";

/** Times nearer than this many seconds are one: writers round to their clock's ticks. */
export const SAME_TIME = 1e-7;

/** By its letter: Constant, Keep the slope, Repeat, Mirror, or repeat And add the difference between the ends. */
interface Extrapolation {
  readonly type: string;
  readonly repetitions: number;
}

function extrapolationOf(fields: Fields, name: string): Extrapolation | undefined {
  if (!fields.find(name)) return undefined;
  const own = fields.within(name);
  const [given, count] = [own.value("Type"), Number(own.value("Repetition") ?? -1)];
  const type = typeof given === "number" ? String.fromCharCode(given) : String(given);
  if (!/^[KRMA]$/.test(type) || (count === 0 && type !== "K")) return undefined;
  return { type, repetitions: count > 0 ? count : Infinity };
}

const bezier = (a: number, b: number, c: number, d: number, t: number): number =>
  (1 - t) ** 3 * a + 3 * (1 - t) * t * ((1 - t) * b + t * c) + t ** 3 * d;

/** Where a weighted span's Bézier curve has come this share of the way in time. */
function parameterAt(share: number, { startWeight, endWeight }: Span): number {
  if (startWeight === PLAIN_WEIGHT && endWeight === PLAIN_WEIGHT) return share;
  let t = 0.5;
  for (let step = 0.25; step > 1e-12; step /= 2)
    t += bezier(0, startWeight, 1 - endWeight, 1, t) < share ? step : -step;
  return t;
}

export class FbxCurve {
  readonly seconds: Float64Array;
  readonly values: Numbers;
  /** Undefined if all keys are linear, as Blender's are. */
  readonly spans: readonly Span[] | undefined;
  readonly before: Extrapolation | undefined;
  readonly after: Extrapolation | undefined;
  /** The key that was last looked up. Sampling goes forward, so the next is seldom far. */
  #key = 0;

  constructor(object: FbxObject, header: Header) {
    const { fields } = object;
    const ticks = object.finiteNumbers(fields, "KeyTime");
    this.values = object.finiteNumbers(fields, "KeyValueFloat");
    if (ticks.length !== this.values.length)
      object.invalid(`it has ${ticks.length} times and ${this.values.length} values`);
    this.seconds = new Float64Array(ticks.length);
    for (let key = 0; key < ticks.length; key++) {
      this.seconds[key] = ticks[key] / header.ticksPerSecond;
      if (key > 0 && ticks[key] < ticks[key - 1]) object.invalid(`its times must rise, and that of key ${key} falls`);
    }
    this.before = extrapolationOf(fields, "Pre-Extrapolation");
    this.after = extrapolationOf(fields, "Post-Extrapolation");
    const flags = fields.numbers("KeyAttrFlags");
    const isLinear = !flags.some((each) => each & (KEY.constant | KEY.cubic));
    this.spans = isLinear ? undefined : this.#spansOf(object, fields, flags, header);
  }

  /** Runs of keys share their flags and their four floats. */
  #spansOf(object: FbxObject, fields: Fields, flags: Numbers, { hasTangentBits }: Header): Span[] {
    const [stored, runs] = [fields.numbers("KeyAttrDataFloat"), fields.numbers("KeyAttrRefCount")];
    const data = hasTangentBits ? new Float32Array(new Int32Array(stored).buffer) : new Float32Array(stored);
    const runOf = new Uint32Array(this.seconds.length);
    let end = 0;
    for (let run = 0; run < runs.length && runs[run] >= 0; end += runs[run++]) runOf.fill(run, end, end + runs[run]);
    if (runs.length !== flags.length || data.length !== 4 * flags.length || !(end >= runOf.length)) {
      object.invalid("its KeyAttrFlags, KeyAttrDataFloat and KeyAttrRefCount do not fit its keys");
    }
    const spans = spansOf(this.seconds, this.values, (key) => [
      flags[runOf[key]],
      data.subarray(4 * runOf[key], 4 * runOf[key] + 4),
    ]);
    const isSound = spans.every(({ startSlope, endSlope }) => Number.isFinite(startSlope + endSlope));
    return isSound ? spans : object.invalid("a key's slope is not a finite number");
  }

  /** The curve must have a key. */
  at(time: number): number {
    const { seconds, before, after } = this;
    if (before && time < seconds[0] - SAME_TIME) return this.#beyond(time, before, -1);
    if (after && time > seconds[seconds.length - 1] + SAME_TIME) return this.#beyond(time, after, 1);
    return this.#within(time);
  }

  #within(time: number): number {
    const { seconds, values } = this;
    const reach = time + SAME_TIME;
    let key = this.#key;
    if (seconds[key + 1] <= reach) key++;
    if (seconds[key] > reach || seconds[key + 1] <= reach) key = keyAtOrBefore(seconds, reach);
    this.#key = key;
    if (time < seconds[key] + SAME_TIME || key === seconds.length - 1) return values[key];

    const length = seconds[key + 1] - seconds[key];
    const share = (time - seconds[key]) / length;
    const from = values[key];
    const to = values[key + 1];
    const span = this.spans?.[key];
    if (span && span.flags & KEY.constant) return span.flags & KEY.holdsNext ? to : from;
    if (!span || !(span.flags & KEY.cubic)) return from + share * (to - from);
    const leaving = from + span.startSlope * span.startWeight * length;
    const arriving = to - span.endSlope * span.endWeight * length;
    return bezier(from, leaving, arriving, to, parameterAt(share, span));
  }

  /** `direction` is −1 before the first key, and 1 after the last. */
  #beyond(time: number, { type, repetitions }: Extrapolation, direction: number): number {
    const { seconds, values, spans } = this;
    const last = seconds.length - 1;
    const [near, far] = direction > 0 ? [last, 0] : [0, last];
    const [distance, period] = [Math.abs(time - seconds[near]), seconds[last] - seconds[0]];
    if (period < SAME_TIME) return values[near];
    if (type === "K") {
      const inner = near - direction;
      const straight = (values[near] - values[inner]) / (seconds[near] - seconds[inner] || Infinity);
      const slope = (direction > 0 ? spans?.[inner].endSlope : spans?.[0].startSlope) ?? straight;
      return values[near] + slope * direction * distance;
    }
    const cycle = Math.min(Math.floor((distance + SAME_TIME) / period), repetitions - 1);
    const into = Math.min(distance - cycle * period, period);
    const isReversed = type === "M" && cycle % 2 === 0;
    const value = this.#within(isReversed ? seconds[near] - direction * into : seconds[far] + direction * into);
    return type === "A" ? value + (cycle + 1) * (values[near] - values[far]) : value;
  }
}
