import { MessageChannel, type MessagePort } from "node:worker_threads";
import type { Piscina } from "piscina";
import { refusalOf } from "../issues/refusal.js";
import type { Answer, Batch, Job, Pull } from "./messages.js";

/** One batch is being sent while two are on order, so neither the socket nor the worker waits for the other. */
const CREDITS = 3;
/** A new thread costs about this much, so unwanted work gets this long to end by itself. */
const GRACE_MILLISECONDS = 300;

/** The main thread's hold on one worker, for as long as it works on one request. */
export class Task {
  readonly started: Promise<unknown>;
  readonly answer: Promise<Answer>;
  /** Resolves when the worker is free again, or gone. */
  readonly done: Promise<void>;
  readonly credits = Array.from({ length: CREDITS }, () => new ArrayBuffer(0));
  /** Whether it takes no more pulls. */
  dismissed = false;

  readonly #port: MessagePort;
  readonly #awaited: { resolve(message: unknown): void; reject(reason: unknown): void }[] = [];
  readonly #terminate = new AbortController();
  #failure: unknown;

  /** The job's body is handed over. */
  constructor(threads: Piscina, job: Job, assists: boolean) {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1.on("message", (message) => this.#awaited.shift()?.resolve(message));
    this.started = this.#next();
    this.answer = this.#next();
    const options = { transferList: [port2, job.body.buffer], signal: this.#terminate.signal };
    this.done = threads.run({ job, port: port2, assists }, options).catch((error) => {
      this.#fail(error?.code === "ERR_WORKER_OUT_OF_MEMORY" ? outOfMemory() : error);
      port1.close();
    });
  }

  pull(pull: Pull): Promise<Batch> {
    this.#port.postMessage(pull, [pull.buffer]);
    return this.#next();
  }

  /** The worker leaves when it has given what was pulled. */
  dismiss(): void {
    if (!this.dismissed) this.#port.postMessage(null);
    this.dismissed = true;
  }

  /** Nothing more is wanted. A worker that does not leave soon is ended, and the pool replaces it. */
  cancel(reason: unknown): void {
    this.#fail(reason);
    this.dismiss();
    const timer = setTimeout(() => this.#terminate.abort(), GRACE_MILLISECONDS);
    this.done.then(() => clearTimeout(timer));
  }

  #next<Message>(): Promise<Message> {
    const message = new Promise<Message>((resolve, reject) => {
      if (this.#failure) reject(this.#failure);
      else this.#awaited.push({ resolve, reject });
    });
    // A failure rejects every message on order, and the request waits for only the first.
    message.catch(() => {});
    return message;
  }

  #fail(reason: unknown): void {
    this.#failure ??= reason;
    for (const { reject } of this.#awaited.splice(0)) reject(this.#failure);
  }
}

const outOfMemory = (): Error => refusalOf("LIMIT_EXCEEDED", "The request needs more memory than a worker has.");
