import { type Refusal, refusalOf } from "../../core/issues/refusal.js";

export interface Lease {
  /** Takes effect at once, even past the capacity: the memory is in use already. */
  resize(amount: number): void;
  release(): void;
}

export const busy = (): Refusal => refusalOf("BUSY", "The service is at capacity. Try again shortly.");

/** Shares out a fixed amount of something, by rank and then first come first served. Whoever waits too long is refused. */
export class Semaphore {
  used = 0;
  /** Each waiter with its rank. */
  readonly #queue = new Map<() => void, number>();

  constructor(
    readonly capacity: number,
    readonly timeoutSeconds: number,
  ) {}

  get waiting(): number {
    return this.#queue.size;
  }

  /** Admits while anything is left, so the last one in may overdraw it, and no amount is too large to be served. */
  enter(amount: number, signal: AbortSignal, rank = 0): Promise<Lease> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = (): void => {
        this.#queue.delete(admit);
        clearTimeout(timer);
        signal.removeEventListener("abort", onAbort);
      };
      const giveUp = (reason: unknown): void => {
        leave();
        reject(reason);
      };
      const admit = (): void => {
        leave();
        resolve(this.take(amount));
      };
      const onAbort = (): void => giveUp(signal.reason);
      const timer = setTimeout(() => giveUp(busy()), 1000 * this.timeoutSeconds);
      signal.addEventListener("abort", onAbort);
      this.#queue.set(admit, rank);
      this.#admit();
    });
  }

  /** Without waiting. */
  take(amount: number): Lease {
    let held: number | undefined = amount;
    this.used += amount;
    const resize = (wanted: number): void => {
      if (held === undefined) return;
      this.used += wanted - held;
      held = wanted;
      this.#admit();
    };
    const release = (): void => {
      resize(0);
      held = undefined;
    };
    return { resize, release };
  }

  #admit(): void {
    while (this.#queue.size > 0 && this.used < this.capacity) {
      const [admit] = [...this.#queue].reduce((first, next) => (next[1] < first[1] ? next : first));
      admit();
    }
  }
}
