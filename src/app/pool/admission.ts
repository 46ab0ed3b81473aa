import { refuse } from "../../core/issues/refusal.js";
import type { MemorySettings } from "./memory.js";
import { SMALL_BODY } from "./pool.js";
import { busy, type Lease, Semaphore } from "./semaphore.js";

type AdmissionSettings = Omit<MemorySettings, "memory_bytes"> & { readonly queue: number };

/** Small bodies do not wait behind large ones, until together they come to this. */
const SMALL_BODIES_BYTES = 32 * 2 ** 20;

/** Decides which requests are taken on, before their bodies are read. */
export class Admission {
  readonly budget: Semaphore;
  /** Requests that were taken on, and whose replies are not yet all sent. */
  open = 0;
  #smallBytes = 0;
  #closed = false;
  #onIdle = (): void => {};
  readonly #most: number;

  constructor({ budget_bytes, queue_seconds, workers, streams, queue }: AdmissionSettings) {
    this.budget = new Semaphore(budget_bytes, queue_seconds);
    this.#most = workers + streams + queue;
  }

  /** The request's place and its bytes are given back when `over` aborts. */
  async admit(bytes: number, over: AbortSignal): Promise<Lease> {
    over.throwIfAborted();
    if (this.#closed) refuse("BUSY", "The service is shutting down. Try again shortly.");
    if (this.open >= this.#most) throw busy();
    this.open++;
    const passes = bytes <= SMALL_BODY && this.#smallBytes < SMALL_BODIES_BYTES;
    this.#smallBytes += passes ? bytes : 0;
    over.addEventListener("abort", () => {
      this.#smallBytes -= passes ? bytes : 0;
      if (--this.open === 0) this.#onIdle();
    });
    const lease = passes ? this.budget.take(bytes) : await this.budget.enter(bytes, over);
    if (over.aborted) lease.release();
    over.addEventListener("abort", lease.release);
    return lease;
  }

  /** Takes no more, and resolves when those that were taken are over. */
  close(): Promise<void> {
    this.#closed = true;
    return new Promise((resolve) => {
      this.#onIdle = resolve;
      if (this.open === 0) resolve();
    });
  }
}
