import { Piscina } from "piscina";
import { ENCODINGS } from "../../assets/document/encode/encodings.js";
import { joinBytes } from "../../assets/document/join-bytes.js";
import { refusalOf, refuse } from "../../core/issues/refusal.js";
import { batchesOf, type TaskGroup } from "./batches.js";
import { MemoryLedger, type MemorySettings, mostThreads } from "./memory.js";
import { type Answer, type FileDetails, type Job, type SeriesAnswer, WorkerRefusal } from "./messages.js";
import { busy, type Lease, Semaphore } from "./semaphore.js";
import { Task } from "./task.js";
import { TimeLimit } from "./time-limit.js";

const MiB = 2 ** 20;
/** V8 would let it grow to 48 over a long stream, which is no faster and makes memory depend on the frames. */
const YOUNG_GENERATION_MIB = 6;
const SPARE_THREAD_SECONDS = 20;
/** A body is kept for other workers to read only if copying it cannot hold up the main thread. */
const LARGEST_SHARED_BODY = 32 * MiB;
const LARGEST_UNRESERVED_REPLY = 16 * MiB;
/** A request with a body up to this size may try the quick slot, and must be done within this time to keep it. */
export const SMALL_BODY = MiB;
const QUICK_SECONDS = 1;
/** After one has overstayed, requests of its kind keep out of that slot for this long. */
const BARRED_SECONDS = 30;
const NOT_QUICK = new Error("The request needs an ordinary slot.");

interface PoolSettings extends MemorySettings {
  readonly work_seconds: number;
}

export interface Reply {
  readonly chunks: Uint8Array[];
  readonly file?: FileDetails;
}

type Accepted = Exclude<Answer, { kind: "problem" }>;

/**
 * The worker threads. Whole replies and streams have separate slots, and there can be a thread for every slot of
 * both kinds, so streams never hold every worker. One more slot lets small requests pass long ones. How long a request
 * takes cannot be told beforehand, so one that overstays there is stopped, and starts again in an ordinary slot.
 */
export class Pool {
  readonly wholeSlots: Semaphore;
  readonly streamSlots: Semaphore;
  readonly quickSlot: Semaphore;
  /** Resolves when the first workers have each evaluated a rig. Rejects if they cannot start. */
  readonly warm: Promise<void>;
  readonly threads: Piscina;
  readonly memory: MemoryLedger;
  readonly #slowKinds = new Set<string>();
  readonly #secondaries = new Set<Task>();

  constructor(
    readonly settings: PoolSettings,
    workerFile = new URL("./worker.js", import.meta.url),
  ) {
    const { workers, streams, memory_bytes, queue_seconds } = settings;
    this.wholeSlots = new Semaphore(workers, queue_seconds);
    this.streamSlots = new Semaphore(streams, queue_seconds);
    this.quickSlot = new Semaphore(1, queue_seconds);
    this.memory = new MemoryLedger(settings);
    this.threads = new Piscina({
      filename: workerFile.href,
      minThreads: workers,
      maxThreads: mostThreads(settings),
      idleTimeout: 1000 * SPARE_THREAD_SECONDS,
      // A worker that waits on an atomic never collects its garbage.
      atomics: "disabled",
      recordTiming: false,
      // Piscina tries `require` first, and Node 20 aborts the process if a thread is stopped while that loads ES modules.
      execArgv: ["--no-experimental-require-module"],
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
    return this.#run(job, shareable, signal, async (answer, group) =>
      answer.kind === "whole"
        ? { chunks: [answer.bytes], file: answer.file }
        : { chunks: await collect(answer, group, job.limits.reply_bytes) },
    );
  }

  /** `write` resolves when it no longer needs the bytes. Nothing is written until the first pose is made. */
  stream(job: Job, signal: AbortSignal, write: (bytes: Uint8Array) => Promise<void>): Promise<void> {
    return this.#run(job, true, signal, async (answer, group, isQuick) => {
      if (answer.kind === "whole") return [answer.bytes];
      // Nothing is sent from the quick slot, since the request may have to start again.
      if (isQuick) return collect(answer, group, SMALL_BODY).catch(() => Promise.reject(NOT_QUICK));
      for await (const { bytes } of batchesOf(answer, group)) await write(bytes);
      return [answer.closing];
    }).then((rest) => write(joinBytes(rest)));
  }

  close(): Promise<void> {
    return this.threads.destroy();
  }

  async #run<Result>(
    job: Job,
    shareable: boolean,
    signal: AbortSignal,
    use: (answer: Accepted, group: TaskGroup, isQuick: boolean) => Promise<Result>,
  ): Promise<Result> {
    for (const secondary of this.#secondaries) secondary.finish();
    const slots = ENCODINGS[job.replyType].streams ? this.streamSlots : this.wholeSlots;
    const kind = kindOf(job);
    const [lease, isQuick] = await this.#enter(slots, job.body.length, kind, signal);
    const shares = shareable && !isQuick && this.settings.workers > 1 && job.body.length <= LARGEST_SHARED_BODY;
    const primary = new Task(this.threads, this.memory, shares || isQuick ? copyOf(job) : job, false);
    const [started, ready] = [new Set([primary]), [primary]];
    const cancel = (): void => {
      for (const task of started) task.cancel(signal.reason ?? new Error("The request is over."));
    };
    const addTask = (): void => {
      if (shares && this.#hasWorkerToSpare(primary)) this.#startSecondary(job, started, ready);
    };
    signal.addEventListener("abort", cancel);
    try {
      signal.throwIfAborted();
      await new TimeLimit(this.settings.queue_seconds, busy).spend(primary.started);
      const work = new TimeLimit(this.settings.work_seconds, () => overrun(this.settings.work_seconds));
      const result = primary.answer(work).then((answer) => {
        if (answer.kind === "problem") throw new WorkerRefusal(answer.problem);
        return use(answer, { tasks: ready, work, addTask }, isQuick);
      });
      return await (isQuick ? new TimeLimit(QUICK_SECONDS, () => NOT_QUICK).spend(result) : result);
    } catch (error) {
      if (error !== NOT_QUICK) throw error;
    } finally {
      signal.removeEventListener("abort", cancel);
      cancel();
      primary.done.then(lease.release);
    }
    this.#slowKinds.add(kind);
    setTimeout(() => this.#slowKinds.delete(kind), 1000 * BARRED_SECONDS).unref();
    return this.#run(job, shareable, signal, use);
  }

  /** Waits for an ordinary slot or the quick one, and says whether it is the quick one. */
  async #enter(slots: Semaphore, bytes: number, kind: string, signal: AbortSignal): Promise<[Lease, boolean]> {
    const served = new AbortController();
    const waiting = AbortSignal.any([signal, served.signal]);
    const ordinary = slots.enter(1, waiting);
    if (bytes > SMALL_BODY) return [await ordinary, false];
    // The smallest body goes first, as it is the likeliest to be quick.
    const quick = this.quickSlot.enter(1, waiting, bytes);
    const first = Promise.race([ordinary.then(() => false), quick.then(() => !this.#slowKinds.has(kind))]);
    const isQuick = await first.catch(() => false);
    (isQuick ? ordinary : quick).then((unused) => unused.release()).catch(() => {});
    return [await (isQuick ? quick : ordinary).finally(() => served.abort()), isQuick];
  }

  /** Only a request that has the service to itself gets another worker. */
  #hasWorkerToSpare({ workerBytes }: Task): boolean {
    if (this.memory.reserved + workerBytes > this.memory.capacity) return false;
    const alone = this.wholeSlots.used + this.streamSlots.used === 1;
    const waiting = this.wholeSlots.waiting + this.streamSlots.waiting;
    return alone && waiting === 0 && 1 + this.#secondaries.size < this.settings.workers;
  }

  #startSecondary(job: Job, started: Set<Task>, ready: Task[]): void {
    const task = new Task(this.threads, this.memory, copyOf(job), true);
    started.add(task);
    this.#secondaries.add(task);
    task.done.then(() => this.#secondaries.delete(task));
    // If it fails this early, the request goes on without it.
    task.answer().then(
      (answer) => answer.kind === "series" && ready.push(task),
      () => {},
    );
  }
}

/** Requests with the same options, and bodies within a factor of two, take about as long. */
const kindOf = ({ operation, options, body }: Job): string =>
  JSON.stringify([operation, options, Math.clz32(body.length)]);

const copyOf = (job: Job): Job => ({ ...job, body: job.body.slice() });

const overrun = (seconds: number): Error =>
  refusalOf("LIMIT_EXCEEDED", `The request needs more than ${seconds} s of work. Ask for fewer frames or outputs.`);

/** The first poses tell how large the whole will be, so a reply that is too large is refused before it is made. */
async function collect(series: SeriesAnswer, group: TaskGroup, limit: number): Promise<Uint8Array[]> {
  const chunks = [series.opening];
  let size = 0;
  for await (const { bytes, progress } of batchesOf(series, group)) {
    size += bytes.length;
    const expected = Math.round(size / progress) + series.opening.length + series.closing.length;
    if (expected > limit) {
      refuse(
        "LIMIT_EXCEEDED",
        `The reply would be about ${expected} bytes, and the limit is ${limit}. ` +
          "Stream it, with `Accept: application/x-ndjson` or `application/cbor-seq`, or ask for fewer frames.",
      );
    }
    if (expected > LARGEST_UNRESERVED_REPLY) await group.tasks[0].reserve(expected);
    chunks.push(bytes.slice());
  }
  return [...chunks, series.closing];
}
