// Which frame is wanted, and its pose once that has arrived.
import { PoseCache } from "./data/pose-cache.js";
import type { DrawnPose, PoseSource } from "./data/source.js";
import { nearestIndex, type Take } from "./data/takes.js";

/** After a stall, such as a hidden tab, playing goes on from where it was. */
const LONGEST_TICK_SECONDS = 0.25;

/** A source keeps its poses while it is held, so that Before and After change places at once. */
const CACHES = new WeakMap<PoseSource, PoseCache>();

export class Playhead {
  /** Into the take's frames. */
  index = 0;
  isPlaying = false;
  /** Absent while it loads, if it failed to, or if the take has no frames. */
  pose?: DrawnPose;
  failure?: unknown;
  onChange = (): void => {};
  readonly #cache: PoseCache;
  readonly #fps: number;
  #isWaiting = false;
  #ticking = 0;

  constructor(
    source: PoseSource,
    public take: Take,
  ) {
    this.#cache = CACHES.get(source) ?? new PoseCache(source);
    CACHES.set(source, this.#cache);
    this.#fps = source.subject.model.fps;
  }

  get frame(): number | undefined {
    return this.take.frames.at(this.index);
  }

  get isLoading(): boolean {
    return !this.pose && this.failure === undefined && this.take.frames.length > 0;
  }

  /** Stops at the nearest frame that can be shown; by default, the take's worst. */
  seek(take: Take, frame = take.summary?.worst_frame ?? take.frames[0]): void {
    this.#pause();
    this.take = take;
    this.#goTo(frame);
  }

  toggle(): void {
    if (this.isPlaying || this.take.frames.length < 2) this.#pause();
    else this.#play();
    this.onChange();
  }

  /** For good: a pose that is still on its way will change nothing. */
  close(): void {
    this.#pause();
    this.onChange = () => {};
  }

  #pause(): void {
    this.isPlaying = false;
    cancelAnimationFrame(this.#ticking);
  }

  #play(): void {
    const { frames } = this.take;
    const [first, last] = [frames[0], frames[frames.length - 1]];
    let frame = frames[this.index];
    let before = performance.now();
    const tick = (now: number): void => {
      this.#ticking = requestAnimationFrame(tick);
      if (this.pose) frame += this.#fps * Math.max(0, Math.min(LONGEST_TICK_SECONDS, (now - before) / 1000));
      before = now;
      if (frame > last + 0.5) frame = first;
      if (nearestIndex(frames, frame) !== this.index) this.#goTo(frame);
      if (this.pose) this.#cache.loadAhead(this.take, this.index);
    };
    this.isPlaying = true;
    this.#ticking = requestAnimationFrame(tick);
    this.#goTo(frame);
  }

  #goTo(frame: number): void {
    this.index = Math.max(0, nearestIndex(this.take.frames, frame));
    this.failure = undefined;
    this.#present();
  }

  #present(): void {
    this.pose = this.#cache.at(this.take, this.index);
    if (this.isLoading && !this.#isWaiting) void this.#awaitPose();
    this.onChange();
  }

  async #awaitPose(): Promise<void> {
    const { take } = this;
    this.#isWaiting = true;
    await this.#cache.load(take, this.index).catch((error: unknown) => {
      if (take !== this.take) return;
      this.failure = error;
      this.#pause();
    });
    this.#isWaiting = false;
    this.#present();
  }
}
