// A worker's side of reserving memory.
import { refuse } from "../../core/issues/refusal.js";
import type { Assignment, MemoryRequest } from "./messages.js";

const MiB = 2 ** 20;
/** A task may use this much without asking, so small requests never wait behind large ones. */
const FREE_BYTES = 16 * MiB;
/** Requests are rounded up to this, so that a need that grows little by little sends few messages. */
const STEP_BYTES = 16 * MiB;
/** A byte of JSON can take this much once it is parsed, read and compiled. */
export const MEMORY_A_BODY_BYTE = 16;

const inMiB = (bytes: number): string => `${Math.round(bytes / MiB)} MiB`;

/** Each method blocks the thread until the main thread has set the memory aside. */
export class Reservation {
  readonly #byPurpose = new Map<string, number>();
  #granted = FREE_BYTES;

  constructor(private readonly assignment: Pick<Assignment, "port" | "granted" | "memoryCapacity">) {}

  /** This is a worst case that few bodies reach, so it is never a reason to refuse one. */
  forInput(inflatedBytes: number): void {
    this.#raise("Reading", MEMORY_A_BODY_BYTE * inflatedBytes);
  }

  forWork(purpose: string, bytes: number): void {
    const { memoryCapacity } = this.assignment;
    if (bytes > memoryCapacity) {
      refuse(
        "LIMIT_EXCEEDED",
        `${purpose} needs about ${inMiB(bytes)} of memory, and the service has ${inMiB(memoryCapacity)} for it. ` +
          "Send less at once, or use the command line.",
      );
    }
    this.#raise(purpose, bytes);
  }

  #raise(purpose: string, bytes: number): void {
    this.#byPurpose.set(purpose, Math.max(bytes, this.#byPurpose.get(purpose) ?? 0));
    const total = [...this.#byPurpose.values()].reduce((sum, each) => sum + each);
    if (total <= this.#granted) return;
    this.#granted = STEP_BYTES * Math.ceil(total / STEP_BYTES);
    const { port, granted } = this.assignment;
    Atomics.store(granted, 0, 0);
    port.postMessage({ kind: "memory", bytes: this.#granted } satisfies MemoryRequest);
    Atomics.wait(granted, 0, 0);
  }
}
