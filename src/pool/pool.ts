import { Piscina } from "piscina";
import { ENCODINGS } from "../document/encode/encodings.js";
import { refusalOf, refuse } from "../issues/refusal.js";
import { Allowance } from "./allowance.js";
import { batchesOf, type Crew, type Piece } from "./batches.js";
import { busy, Gate } from "./gate.js";
import { type Answer, type Bytes, type FileDetails, type Job, type SeriesAnswer, WorkerRefusal } from "./messages.js";
import { Task } from "./task.js";

const MiB = 2 ** 20;
/** V8 would let it grow to 48 over a long stream, which is no faster and makes memory depend on the frames. */
const YOUNG_GENERATION_MIB = 6;
const SPARE_THREAD_SECONDS = 20;
/** A body is kept for other workers to read only if copying it cannot hold up the main thread. */
const LARGEST_SHARED_BODY = 32 * MiB;

interface PoolSettings {
  readonly workers: number;
  readonly streams: number;
  readonly memory_bytes: number;
  readonly queue_seconds: number;
  readonly work_seconds: number;
}

export interface Reply {
  readonly chunks: Uint8Array[];
  readonly file?: FileDetails;
}

type Accepted = Exclude<Answer, { kind: "problem" }>;

/**
 * The worker threads. Whole replies and streams wait at separate gates, and there can be a thread for every place at
 * both, so streams never hold every worker.
 */
export class Pool {
  readonly wholeGate: Gate;
  readonly streamGate: Gate;
  /** Resolves when the first workers have each evaluated a rig. Rejects if they cannot start. */
  readonly warm: Promise<void>;
  readonly threads: Piscina;
  readonly #assistants = new Set<Task>();

  constructor(
    readonly settings: PoolSettings,
    workerFile = new URL("./worker.js", import.meta.url),
  ) {
    const { workers, streams, memory_bytes, queue_seconds } = settings;
    this.wholeGate = new Gate(workers, queue_seconds);
    this.streamGate = new Gate(streams, queue_seconds);
    this.threads = new Piscina({
      filename: workerFile.href,
      minThreads: workers,
      maxThreads: workers + streams,
      idleTimeout: 1000 * SPARE_THREAD_SECONDS,
      // A worker that waits on an atomic never collects its garbage.
      atomics: "disabled",
      recordTiming: false,
      resourceLimits: {
        maxYoungGenerationSizeMb: YOUNG_GENERATION_MIB,
        maxOldGenerationSizeMb: Math.min(4096, (0.75 * memory_bytes) / MiB),
      },
    });
    this.warm = new Promise((resolve, reject) => {
      let cold = workers;
      this.threads.on("message", () => --cold === 0 && resolve()).on("error", reject);
    });
  }

  /** A reply that is sent only when all of it is made. */
  whole(job: Job, shareable: boolean, signal: AbortSignal): Promise<Reply> {
    return this.#run(job, shareable, signal, async (answer, crew) =>
      answer.kind === "whole"
        ? { chunks: [answer.bytes], file: answer.file }
        : { chunks: await collect(answer, batchesOf(answer, crew), job.limits.reply_bytes) },
    );
  }

  /** `write` resolves when it no longer needs the bytes. Nothing is written until the first pose is made. */
  stream(job: Job, signal: AbortSignal, write: (bytes: Bytes) => Promise<void>): Promise<void> {
    return this.#run(job, true, signal, async (answer, crew) => {
      if (answer.kind === "whole") return write(answer.bytes);
      for await (const { bytes } of batchesOf(answer, crew)) await write(bytes);
      await write(answer.closing);
    });
  }

  close(): Promise<void> {
    return this.threads.destroy();
  }

  async #run<Result>(
    job: Job,
    shareable: boolean,
    signal: AbortSignal,
    use: (answer: Accepted, crew: Crew) => Promise<Result>,
  ): Promise<Result> {
    for (const assistant of this.#assistants) assistant.dismiss();
    const gate = ENCODINGS[job.replyType].streams ? this.streamGate : this.wholeGate;
    const lease = await gate.enter(1, signal);
    const shares = shareable && this.settings.workers > 1 && job.body.length <= LARGEST_SHARED_BODY;
    const lead = new Task(this.threads, shares ? copyOf(job) : job, false);
    const [hired, ready] = [new Set([lead]), [lead]];
    const cancel = (): void => {
      for (const task of hired) task.cancel(signal.reason ?? new Error("The request is over."));
    };
    const recruit = (): void => {
      if (shares && this.#hasWorkerToSpare()) this.#hire(job, hired, ready);
    };
    signal.addEventListener("abort", cancel);
    try {
      signal.throwIfAborted();
      await new Allowance(this.settings.queue_seconds, busy).spend(lead.started);
      const work = new Allowance(this.settings.work_seconds, () => overrun(this.settings.work_seconds));
      const answer = await work.spend(lead.answer);
      if (answer.kind === "problem") throw new WorkerRefusal(answer.problem);
      return await use(answer, { tasks: ready, work, recruit });
    } finally {
      signal.removeEventListener("abort", cancel);
      cancel();
      lead.done.then(lease.release);
    }
  }

  /** Only a request that has the service to itself gets help. */
  #hasWorkerToSpare(): boolean {
    const alone = this.wholeGate.used + this.streamGate.used === 1;
    const waiting = this.wholeGate.waiting + this.streamGate.waiting;
    return alone && waiting === 0 && 1 + this.#assistants.size < this.settings.workers;
  }

  #hire(job: Job, hired: Set<Task>, ready: Task[]): void {
    const task = new Task(this.threads, copyOf(job), true);
    hired.add(task);
    this.#assistants.add(task);
    task.done.then(() => this.#assistants.delete(task));
    // If it fails this early, the request goes on without it.
    task.answer.then(
      (answer) => answer.kind === "series" && ready.push(task),
      () => {},
    );
  }
}

const copyOf = (job: Job): Job => ({ ...job, body: job.body.slice() });

const overrun = (seconds: number): Error =>
  refusalOf("LIMIT_EXCEEDED", `The request needs more than ${seconds} s of work. Ask for fewer frames or outputs.`);

/** The first poses tell how large the whole will be, so a reply that is too large is refused before it is made. */
async function collect(series: SeriesAnswer, pieces: AsyncIterable<Piece>, limit: number): Promise<Uint8Array[]> {
  const chunks = [series.opening];
  let size = 0;
  for await (const { bytes, progress } of pieces) {
    size += bytes.length;
    const expected = Math.round(size / progress) + series.opening.length + series.closing.length;
    if (expected > limit) {
      refuse(
        "LIMIT_EXCEEDED",
        `The reply would be about ${expected} bytes, and the limit is ${limit}. ` +
          "Stream it, with `Accept: application/x-ndjson` or `application/cbor-seq`, or ask for fewer frames.",
      );
    }
    chunks.push(bytes.slice());
  }
  return [...chunks, series.closing];
}
