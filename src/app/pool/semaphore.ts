import { type Refusal, refusalOf } from "../../core/issues/refusal.js";

export interface Lease {
  /** Takes effect at once, even past the capacity: the memory is in use already. */
  resize(amount: number): void;
  release(): void;
}

export const busy = (): Refusal => refusalOf("BUSY", "The service is at capacity. Try again shortly.");

/** Shares out a fixed amount of something, first come first served. Whoever waits too long is refused. */
export class Semaphore {
  used = 0;
  readonly #queue = new Set<() => void>();

  constructor(
    readonly capacity: number,
    readonly timeoutSeconds: number,
  ) {}

  get waiting(): number {
    return this.#queue.size;
  }

  /** Admits while anything is left, so the last one in may overdraw it, and no amount is too large to be served. */
  enter(amount: number, signal: AbortSignal): Promise<Lease> {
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
      this.#queue.add(admit);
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
    for (const admit of this.#queue) {
      if (this.used >= this.capacity) return;
      admit();
    }
  }
}

/** Takes one place from whichever semaphore has it first, and gives that semaphore too. The earlier is preferred. */
export async function enterFirst(semaphores: Semaphore[], signal: AbortSignal): Promise<[Lease, Semaphore]> {
  const served = new AbortController();
  const waiting = AbortSignal.any([signal, served.signal]);
  const entries = semaphores.map(async (each): Promise<[Lease, Semaphore]> => [await each.enter(1, waiting), each]);
  const first = await Promise.race(entries).catch(() => undefined);
  served.abort();
  for (const entry of entries) entry.then((other) => other !== first && other[0].release()).catch(() => {});
  return first ?? Promise.reject(signal.reason ?? busy());
}
