// Poses in batches, since a request costs far more than a pose. The batches used longest ago make room for new ones.
import { type DrawnPose, type PoseSource, poseBytesOf } from "./source.js";
import type { Take } from "./takes.js";

const BATCH_BYTES = 24 * 2 ** 20;
const CACHE_BYTES = 256 * 2 ** 20;
/** Their list goes in a URL. */
const MOST_IN_A_BATCH = 120;

export class PoseCache {
  readonly #batches = new Map<string, readonly DrawnPose[]>();
  readonly #batchSize: number;
  readonly #capacity: number;
  #loading?: Promise<void>;

  constructor(
    private readonly source: PoseSource,
    cacheBytes = CACHE_BYTES,
  ) {
    const poseBytes = poseBytesOf(source.subject.model);
    this.#batchSize = Math.max(1, Math.min(MOST_IN_A_BATCH, Math.floor(BATCH_BYTES / poseBytes)));
    this.#capacity = Math.max(2, Math.floor(cacheBytes / (this.#batchSize * poseBytes)));
  }

  /** The pose at an index of the take's frames, if it is here. */
  at(take: Take, index: number): DrawnPose | undefined {
    const key = this.#keyOf(take, index);
    const batch = this.#batches.get(key);
    if (!batch) return undefined;
    this.#batches.delete(key);
    this.#batches.set(key, batch);
    return batch[index % this.#batchSize];
  }

  /** One batch loads at a time, so that scrubbing queues nothing: while one does, this only waits for it. */
  load(take: Take, index: number): Promise<void> {
    this.#loading ??= this.#fetch(take, index).finally(() => {
      this.#loading = undefined;
    });
    return this.#loading;
  }

  /** Starts on the batch that playing will need next. If it fails, it is tried again, and reported, once needed. */
  loadAhead(take: Take, index: number): void {
    const next = index - (index % this.#batchSize) + this.#batchSize;
    const wanted = next < take.frames.length ? next : 0;
    if (!this.#batches.has(this.#keyOf(take, wanted))) this.load(take, wanted).catch(() => {});
  }

  async #fetch(take: Take, index: number): Promise<void> {
    const start = index - (index % this.#batchSize);
    const poses = await this.source.poses(take, take.frames.slice(start, start + this.#batchSize));
    this.#batches.set(this.#keyOf(take, index), poses);
    const [oldest] = this.#batches.keys();
    if (this.#batches.size > this.#capacity) this.#batches.delete(oldest);
  }

  #keyOf(take: Take, index: number): string {
    return `${this.source.subject.takes.indexOf(take)} ${Math.floor(index / this.#batchSize)}`;
  }
}
