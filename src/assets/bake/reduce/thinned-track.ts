import type { Floats } from "../../../../schemas/values.js";
import { keyAtOrBefore } from "../../../runtime/animation/search.js";
import type { BakedTrack } from "../scene.js";

/** Two keys further apart than this cosine of half their angle would leave a player unsure which way to turn. */
const WIDEST_TURN = 0.2;
/** Some players, Blender among them, blend quaternions straight. Over an angle `a` they stray by this times `a³`. */
const STRAIGHT_BLEND = 0.0041;

/** A track of which only some keys are kept. It starts with the fewest that are close enough, and restores keys on request. */
export class ThinnedTrack {
  /** What is left. No keys mean that the channel stays at rest. */
  track: BakedTrack;
  /** The kept keys' indices, rising. */
  #keys: number[];
  readonly #pending = new Map<number, { key: number; urgency: number }>();

  /** `weights` turn each number's error into a distance, and `allowed` is the distance to stay within.
   * `bytesATimeAccessor` is what the file needs to describe a list of times, beside the times themselves. */
  constructor(
    readonly full: BakedTrack,
    readonly weights: readonly number[],
    private readonly rest: Float64Array,
    private readonly allowed: number,
    private readonly bytesATimeAccessor: number,
  ) {
    const count = full.seconds.length;
    const staysNear = (values: Floats, at: number): boolean =>
      full.seconds.every((_, key) => this.distance(full.values, key * full.size, values, at) <= allowed);
    if (staysNear(rest, 0)) this.#keys = [];
    else if (staysNear(full.values, (count >> 1) * full.size)) this.#keys = [count >> 1];
    else this.#keys = this.#longestSpans();
    this.track = this.#assemble();
  }

  get isWhole(): boolean {
    return this.#keys.length === this.full.seconds.length;
  }

  /** What is left, with a key at rest if that is nothing. */
  get playable(): BakedTrack {
    const { track, full, rest } = this;
    return track.seconds.length > 0
      ? track
      : { ...track, seconds: full.seconds.subarray(0, 1), values: new Float32Array(rest) };
  }

  /** How far apart two values of the channel put what it moves, roughly. */
  distance(a: Floats, atA: number, b: Floats, atB: number): number {
    const { size, path } = this.full;
    let apart = 0;
    let opposed = 0;
    for (let i = 0; i < size; i++) {
      const gap = a[atA + i] - b[atB + i];
      apart += path === "weights" ? this.weights[i] * Math.abs(gap) : gap * gap;
      opposed += (a[atA + i] + b[atB + i]) ** 2;
    }
    if (path === "weights") return apart;
    return this.weights[0] * (path === "rotation" ? 2 * Math.sqrt(Math.min(apart, opposed)) : Math.sqrt(apart));
  }

  /** Asks for a key back near a time. Of the requests between two kept keys, the most urgent is met. */
  request(time: number, urgency: number): void {
    const { seconds } = this.full;
    const span = this.#keys.length < 2 ? 0 : keyAtOrBefore(this.track.seconds, time);
    if (urgency <= (this.#pending.get(span)?.urgency ?? 0)) return;
    const before = keyAtOrBefore(seconds, time);
    const isNearerNext = seconds[before + 1] - time < time - seconds[before];
    const nearest = isNearerNext ? before + 1 : before;
    // Between keys of the full track, the nearest may be one that is kept already.
    const key = nearest === this.#keys[span] ? nearest + 1 : nearest === this.#keys[span + 1] ? nearest - 1 : nearest;
    this.#pending.set(span, { key: Math.min(seconds.length - 1, key), urgency });
  }

  /** Meets the requests, and gives the stretches of time that changed. */
  restore(): [number, number][] {
    if (this.#pending.size === 0) return [];
    const { seconds } = this.track;
    const changed = Array.from(this.#pending.keys(), (span): [number, number] => [
      seconds[span],
      seconds[span + 1] ?? Infinity,
    ]);
    const wanted = Array.from(this.#pending.values(), ({ key }) => key);
    if (this.#keys.length === 0) this.#keys = wanted;
    else if (this.#keys.length === 1) this.#keys = this.#longestSpans();
    else this.#keys = [...new Set([...this.#keys, ...wanted])].sort((a, b) => a - b);
    this.#pending.clear();
    this.track = this.#assemble();
    return seconds.length < 2 || this.isWhole ? [[-Infinity, Infinity]] : changed;
  }

  #assemble(): BakedTrack {
    const { seconds, values, size } = this.full;
    // Whole tracks share one list of times, so a track that must keep most of its keys is smaller with them all.
    const bytesAKey = size * (this.full.isQuantized ? 2 : 4);
    const keys = this.#keys;
    // Tracks of one or two keys share their times too.
    if (keys.length > 2 && keys.length * (bytesAKey + 4) + this.bytesATimeAccessor >= seconds.length * bytesAKey) {
      this.#keys = [...seconds.keys()];
    }
    if (this.isWhole) return this.full;
    const kept = { seconds: new Float32Array(keys.length), values: new Float32Array(size * keys.length) };
    for (let at = 0; at < keys.length; at++) {
      kept.seconds[at] = seconds[keys[at]];
      for (let i = 0; i < size; i++) kept.values[size * at + i] = values[size * keys[at] + i];
    }
    return { ...this.full, ...kept };
  }

  /** From each kept key, reaches as far as it can: by doubling, then by halving, so the work stays near linear. */
  #longestSpans(): number[] {
    const last = this.full.seconds.length - 1;
    const blend = new Float64Array(this.full.size);
    const keys = [0];
    for (let from = 0; from < last; keys.push(from)) {
      let good = from + 1;
      let bad = last + 1;
      while (bad - good > 1) {
        const to = bad > last ? Math.min(last, 2 * good - from) : (good + bad) >> 1;
        if (this.#spans(from, to, blend)) good = to;
        else bad = to;
      }
      from = good;
    }
    return keys;
  }

  /** Whether blending two keys comes near enough to every key between them. */
  #spans(from: number, to: number, blend: Float64Array): boolean {
    const { seconds, values, size, path } = this.full;
    let angle = 0;
    if (path === "rotation") {
      let cosine = 0;
      for (let i = 0; i < 4; i++) cosine += values[4 * from + i] * values[4 * to + i];
      angle = Math.acos(Math.min(1, cosine));
      if (cosine < WIDEST_TURN || STRAIGHT_BLEND * (2 * angle) ** 3 * this.weights[0] > this.allowed) return false;
    }
    const sine = Math.sin(angle);
    for (let key = from + 1; key < to; key++) {
      const t = (seconds[key] - seconds[from]) / (seconds[to] - seconds[from]);
      const ofFrom = sine > 0 ? Math.sin((1 - t) * angle) / sine : 1 - t;
      const ofTo = sine > 0 ? Math.sin(t * angle) / sine : t;
      for (let i = 0; i < size; i++) blend[i] = ofFrom * values[size * from + i] + ofTo * values[size * to + i];
      if (!(this.distance(values, size * key, blend, 0) <= this.allowed)) return false;
    }
    return true;
  }
}
