// Shares the planned memory among the tasks that are running.
import { refusalOf } from "../../core/issues/refusal.js";
import { busy } from "./semaphore.js";

const MiB = 2 ** 20;
const MAIN_THREAD_BYTES = 96 * MiB;
/** An idle thread, and the little that a task may use without asking. */
const THREAD_BYTES = 48 * MiB;
/** Shares of the planned memory. Reservations fill the first, and work is stopped at the second. */
const [RESERVED_SHARE, STOPPING_SHARE] = [0.75, 0.8];
/** The share of the planned memory that holds compiled rigs between requests, and the most that one thread has of it. */
const [KEPT_SHARE, MOST_KEPT_BYTES] = [1 / 16, 256 * MiB];
/** A worker touches about 20 MiB of new pages in this time. */
const WATCH_MILLISECONDS = 10;
/** A stopped thread takes a moment to let go of its memory, so the next is stopped only after this much more growth. */
const FURTHER_GROWTH = 1.03;

export interface MemorySettings {
  readonly workers: number;
  readonly streams: number;
  readonly memory_bytes: number;
  readonly budget_bytes: number;
  readonly queue_seconds: number;
}

/** One for each whole reply and each stream, and one for quick requests. */
export const mostThreads = ({ workers, streams }: MemorySettings): number => workers + streams + 1;

/** What the ledger needs of a task. */
export interface MemoryUser {
  /** Whether it only makes poses from now on, so that its memory no longer grows. */
  readonly steady: boolean;
  terminate(reason: Error): void;
}

interface Account {
  readonly user: MemoryUser;
  bytes: number;
  pending?: { bytes: number; grant(): void };
}

export const outOfMemory = (): Error =>
  refusalOf(
    "LIMIT_EXCEEDED",
    "The request needs more memory than the service has. Send less at once, or use the command line.",
  );

/**
 * Tasks reserve memory from estimates, and wait until it is free. Estimates can be low, so the ledger also watches
 * what the process really holds, and stops a task before the system would stop the service.
 */
export class MemoryLedger {
  /** What all tasks together may reserve. */
  readonly capacity: number;
  /** What one task may ask for. It then runs alone, and seldom beside all the kept rigs that `capacity` allows for. */
  readonly largestRequest: number;
  /** What each thread may hold of compiled rigs. */
  readonly keptBytes: number;
  readonly #ceiling: number;
  /** Oldest first. */
  readonly #accounts = new Map<MemoryUser, Account>();
  #watch?: NodeJS.Timeout;
  #residentAtLastStop = 0;

  constructor(
    readonly settings: MemorySettings,
    public residentBytes: () => number = process.memoryUsage.rss,
  ) {
    const { memory_bytes: planned, budget_bytes } = settings;
    const threads = mostThreads(settings);
    this.keptBytes = Math.min(MOST_KEPT_BYTES, (KEPT_SHARE * planned) / threads);
    const overhead = MAIN_THREAD_BYTES + threads * (THREAD_BYTES + this.keptBytes);
    const free = RESERVED_SHARE * planned - overhead - budget_bytes;
    // A plan that is too small for its threads still leaves something to work with.
    this.capacity = Math.floor(Math.max(free, planned / 4));
    this.largestRequest = Math.max(free + THREAD_BYTES + threads * this.keptBytes, this.capacity);
    this.#ceiling = Math.max(STOPPING_SHARE * planned, overhead + this.capacity);
  }

  get reserved(): number {
    return [...this.#accounts.values()].reduce((sum, account) => sum + account.bytes, 0);
  }

  get waiting(): number {
    return [...this.#accounts.values()].filter((account) => account.pending).length;
  }

  open(user: MemoryUser): void {
    this.#accounts.set(user, { user, bytes: 0 });
    this.#watch ??= setInterval(() => this.checkResident(), WATCH_MILLISECONDS).unref();
  }

  close(user: MemoryUser): void {
    this.#accounts.delete(user);
    this.#grant();
    if (this.#accounts.size > 0) return;
    clearInterval(this.#watch);
    this.#watch = undefined;
  }

  /** Raises the user's reservation to this total. One that is over the capacity takes all of it, and so runs alone. */
  reserve(user: MemoryUser, total: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const account = this.#accounts.get(user);
      const bytes = Math.min(total, this.capacity);
      if (!account || bytes <= account.bytes) return resolve();
      const leave = (): void => {
        account.pending = undefined;
        clearTimeout(timer);
        signal.removeEventListener("abort", onAbort);
      };
      const giveUp = (reason: unknown): void => {
        leave();
        reject(reason);
        this.#grant();
      };
      const grant = (): void => {
        leave();
        account.bytes = bytes;
        resolve();
      };
      const onAbort = (): void => giveUp(signal.reason);
      const timer = setTimeout(() => giveUp(busy()), 1000 * this.settings.queue_seconds);
      signal.addEventListener("abort", onAbort);
      account.pending = { bytes, grant };
      this.#grant();
    });
  }

  checkResident(): void {
    const resident = this.residentBytes();
    if (resident <= this.#ceiling) this.#residentAtLastStop = 0;
    else if (resident > FURTHER_GROWTH * this.#residentAtLastStop) {
      this.#residentAtLastStop = resident;
      this.#stopOne();
    }
  }

  /** Oldest first. If everyone who holds memory is waiting for more, the oldest goes ahead, or none ever would. */
  #grant(): void {
    const accounts = [...this.#accounts.values()];
    for (const { bytes, pending } of accounts) {
      if (!pending) continue;
      const fits = this.reserved - bytes + pending.bytes <= this.capacity;
      if (!fits && accounts.some((other) => other.bytes > 0 && !other.pending)) return;
      pending.grant();
    }
  }

  /** Memory is not counted by thread, so the choice is the growing task that reserved most, or else the oldest. */
  #stopOne(): void {
    const accounts = [...this.#accounts.values()];
    const growing = accounts.filter(({ user, pending }) => !user.steady && !pending);
    const [chosen] = (growing.length > 0 ? growing : accounts).toSorted((a, b) => b.bytes - a.bytes);
    if (!chosen) return;
    // With the service to itself it might have fitted, so it is worth sending again.
    const hadCompany = accounts.some((other) => other !== chosen && (other.bytes > 0 || growing.includes(other)));
    chosen.user.terminate(hadCompany ? busy() : outOfMemory());
  }
}
