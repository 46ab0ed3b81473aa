import { MessageChannel, type MessagePort } from "node:worker_threads";
import type { Piscina } from "piscina";
import { type MemoryLedger, type MemoryUser, outOfMemory } from "./memory.js";
import type { Answer, Assignment, Batch, Job, MemoryRequest, Pull } from "./messages.js";
import type { TimeLimit } from "./time-limit.js";

/** One batch is being sent while two are being made, so neither the socket nor the worker waits for the other. */
const BUFFERS = 3;
/** A new thread costs about this much, so unwanted work gets this long to end by itself. */
const GRACE_MILLISECONDS = 300;

/** The main thread's handle on one worker, for as long as it works on one request. */
export class Task implements MemoryUser {
  readonly started: Promise<unknown>;
  /** Resolves when the worker is free again, or gone. */
  readonly done: Promise<void>;
  /** Each pull takes one, and it comes back once its bytes are sent. That is the backpressure. */
  readonly freeBuffers = Array.from({ length: BUFFERS }, () => new ArrayBuffer(0));
  /** Whether it takes no more pulls. */
  finishing = false;
  steady = false;
  /** The memory that the worker has asked for. */
  workerBytes = 0;

  readonly #port: MessagePort;
  readonly #awaited: { resolve(message: unknown): void; reject(reason: unknown): void }[] = [];
  readonly #granted = new Int32Array(new SharedArrayBuffer(4));
  readonly #failure = new AbortController();
  readonly #termination = new AbortController();
  #reply: Promise<Answer | MemoryRequest>;

  /** The job's body is handed over. */
  constructor(
    threads: Piscina,
    private readonly memory: MemoryLedger,
    job: Job,
    secondary: boolean,
  ) {
    const { port1, port2: port } = new MessageChannel();
    this.#port = port1.on("message", (message) => this.#awaited.shift()?.resolve(message));
    this.started = this.#next();
    this.#reply = this.#next();
    memory.open(this);
    const { largestRequest: memoryCapacity, keptBytes } = memory;
    const assignment: Assignment = { job, port, secondary, granted: this.#granted, memoryCapacity, keptBytes };
    this.done = threads
      .run(assignment, { transferList: [port, job.body.buffer], signal: this.#termination.signal })
      .catch((error) => {
        this.#fail(error?.code === "ERR_WORKER_OUT_OF_MEMORY" ? outOfMemory() : error);
        port1.close();
      })
      .finally(() => memory.close(this));
  }

  /** Serves the worker's requests for memory until it answers. The wait for memory does not count as work. */
  async answer(work?: TimeLimit): Promise<Answer> {
    for (;;) {
      const reply = await (work?.spend(this.#reply) ?? this.#reply);
      if (reply.kind !== "memory") {
        this.steady = true;
        return reply;
      }
      this.#reply = this.#next();
      this.workerBytes = reply.bytes;
      await this.reserve(0);
      Atomics.store(this.#granted, 0, 1);
      Atomics.notify(this.#granted, 0);
    }
  }

  /** Reserves the worker's memory, and this much for a reply that the main thread gathers. */
  reserve(replyBytes: number): Promise<void> {
    return this.memory.reserve(this, this.workerBytes + replyBytes, this.#failure.signal);
  }

  pull(pull: Pull): Promise<Batch> {
    this.#port.postMessage(pull, [pull.buffer]);
    return this.#next();
  }

  /** The worker leaves when it has given what was pulled. */
  finish(): void {
    if (!this.finishing) this.#port.postMessage(null);
    this.finishing = true;
  }

  /** Nothing more is wanted. A worker that does not leave soon is ended, and the pool replaces it. */
  cancel(reason: unknown): void {
    this.#fail(reason);
    this.finish();
    const timer = setTimeout(() => this.#termination.abort(), GRACE_MILLISECONDS);
    this.done.then(() => clearTimeout(timer));
  }

  terminate(reason: Error): void {
    this.#fail(reason);
    this.#termination.abort();
  }

  #next<Message>(): Promise<Message> {
    const message = new Promise<Message>((resolve, reject) => {
      this.#failure.signal.throwIfAborted();
      this.#awaited.push({ resolve, reject });
    });
    // A failure rejects every awaited message, and the request waits for only the first.
    message.catch(() => {});
    return message;
  }

  /** The first reason is the one that is kept. */
  #fail(reason: unknown): void {
    this.#failure.abort(reason);
    for (const { reject } of this.#awaited.splice(0)) reject(this.#failure.signal.reason);
  }
}
