import { type Refusal, refusalOf } from "../issues/refusal.js";

export interface Lease {
  /** Takes effect at once, even past the capacity: the memory is in use already. */
  resize(amount: number): void;
  release(): void;
}

export const busy = (): Refusal => refusalOf("BUSY", "The service is at capacity. Try again shortly.");

/** Shares out a fixed amount of something, first come first served. Whoever waits too long is refused. */
export class Gate {
  used = 0;
  readonly #queue = new Set<{ amount: number; admit(): void }>();

  constructor(
    readonly capacity: number,
    readonly patienceSeconds: number,
  ) {}

  get waiting(): number {
    return this.#queue.size;
  }

  /** More than the capacity is given to one holder at a time. */
  enter(amount: number, signal: AbortSignal): Promise<Lease> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = (): void => {
        this.#queue.delete(waiter);
        clearTimeout(timer);
        signal.removeEventListener("abort", onAbort);
      };
      const giveUp = (reason: unknown): void => {
        leave();
        reject(reason);
        this.#admit();
      };
      const admit = (): void => {
        leave();
        resolve(this.take(amount));
      };
      const waiter = { amount, admit };
      const onAbort = (): void => giveUp(signal.reason);
      const timer = setTimeout(() => giveUp(busy()), 1000 * this.patienceSeconds);
      signal.addEventListener("abort", onAbort);
      this.#queue.add(waiter);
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
    for (const waiter of this.#queue) {
      if (this.used > 0 && this.used + waiter.amount > this.capacity) return;
      waiter.admit();
    }
  }
}
