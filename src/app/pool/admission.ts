import { refuse } from "../../core/issues/refusal.js";
import { busy, type Lease, Semaphore } from "./semaphore.js";

interface AdmissionSettings {
  readonly workers: number;
  readonly streams: number;
  readonly queue: number;
  readonly queue_seconds: number;
  readonly budget_bytes: number;
}

/** Bodies this small do not wait behind large ones. The length of the queue bounds what they add up to. */
const SMALL_BODY = 128 * 1024;

/** Decides which requests are taken on, before their bodies are read. */
export class Admission {
  readonly budget: Semaphore;
  /** Requests that were taken on, and whose replies are not yet all sent. */
  open = 0;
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
    over.addEventListener("abort", () => --this.open === 0 && this.#onIdle());
    const lease = bytes <= SMALL_BODY ? this.budget.take(bytes) : await this.budget.enter(bytes, over);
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
