import type { BakedTrack, Channel } from "./scene.js";

function isWithin(a: Float64Array, b: Float64Array, slack: number): boolean {
  for (let i = 0; i < a.length; i++) if (!(Math.abs(a[i] - b[i]) <= slack)) return false;
  return true;
}

/** Records one channel on each frame of a clip. Most channels never move, so it allocates keys only once this one does. */
export class ChannelRecorder {
  /** The value that the channel has held so far. */
  #constant: Float64Array;
  #values: Float32Array | undefined;

  /** The caller updates `current` before each call of `record`. A change within `noise` is no movement. */
  constructor(
    private readonly channel: Channel,
    private readonly current: Float64Array,
    private readonly rest: Float64Array,
    private readonly noise: number,
    private readonly seconds: Float32Array,
    private readonly allocate: (length: number) => Float32Array,
  ) {
    this.#constant = rest;
  }

  record(key: number): void {
    const { current } = this;
    const size = current.length;
    if (!this.#values) {
      if (isWithin(current, this.#constant, this.noise)) return;
      if (key === 0) {
        this.#constant = current.slice();
        return;
      }
      this.#values = this.allocate(size * this.seconds.length);
      for (let i = 0; i < size * key; i++) this.#values[i] = this.#constant[i % size];
    }
    const values = this.#values;
    for (let i = 0; i < size; i++) values[size * key + i] = current[i];
  }

  /** A channel that stayed at rest has no track, and a constant one has one key. */
  track(): BakedTrack | undefined {
    if (!this.#values && this.#constant === this.rest) return undefined;
    const { path, target } = this.channel;
    const seconds = this.#values ? this.seconds : this.seconds.subarray(0, 1);
    const values = this.#values ?? new Float32Array(this.#constant);
    return { path, target, size: this.current.length, seconds, values, interpolation: "LINEAR" };
  }
}
