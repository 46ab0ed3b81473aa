// Pulls a series out of its workers in batches, and puts them in order.
import type { Allowance } from "./allowance.js";
import { type Batch, type Bytes, type SeriesAnswer, WorkerRefusal } from "./messages.js";
import type { Task } from "./task.js";

// Large enough that messages and writes cost little; small enough to hold little memory and to show progress.
const BATCH_POSES = 4;
const [LEAST_BATCH_BYTES, MOST_BATCH_BYTES] = [2 ** 19, 2 * 2 ** 20];
const BATCH_MILLISECONDS = 25;
/** Work that must be left, beyond twice the cost of reading the body again, for another worker to be of use. */
const WORTH_SHARING_MILLISECONDS = 500;
/** Below this share of the time spent waiting for workers, the reader or the socket is what is slow. */
const WORKER_BOUND = 0.8;

export interface Crew {
  /** Those that are ready for pulls. The first stays to the end. */
  readonly tasks: readonly Task[];
  readonly work: Allowance;
  /** Adds a task later, if a worker has nothing else to do. */
  recruit(): void;
}

export interface Piece {
  /** Valid until the next piece is asked for. */
  readonly bytes: Bytes;
  /** The share of the poses that have been given, with these. */
  readonly progress: number;
}

function posesInBatch(bytesAPose: number, millisecondsAPose: number): number {
  const bytes = Math.min(MOST_BATCH_BYTES, Math.max(LEAST_BATCH_BYTES, BATCH_POSES * bytesAPose));
  return Math.max(1, Math.floor(Math.min(bytes / bytesAPose, BATCH_MILLISECONDS / millisecondsAPose)));
}

export async function* batchesOf({ poses, milliseconds: toPrepare }: SeriesAnswer, crew: Crew): AsyncGenerator<Piece> {
  const onOrder: { task: Task; from: number; to: number; batch: Promise<Batch> }[] = [];
  const [start, spentBefore] = [performance.now(), crew.work.spentMilliseconds];
  let [next, size] = [0, 1];

  const order = (): void => {
    for (const task of crew.tasks) {
      while (next < poses && !task.dismissed && task.credits.length > 0) {
        const [from, to] = [next, Math.min(next + size, poses)];
        onOrder.push({ task, from, to, batch: task.pull({ from, to, buffer: task.credits.pop() as ArrayBuffer }) });
        next = to;
      }
    }
  };

  order();
  for (let first = onOrder.shift(); first; first = onOrder.shift()) {
    const { task, from, to } = first;
    const { bytes, milliseconds, problem } = await crew.work.spend(first.batch);
    if (bytes.length > 0) yield { bytes, progress: to / poses };
    if (problem) throw new WorkerRefusal(problem);

    size = posesInBatch(bytes.length / (to - from), milliseconds / (to - from));
    task.credits.push(bytes.buffer);
    order();

    const [elapsed, waited] = [performance.now() - start, crew.work.spentMilliseconds - spentBefore];
    const left = (milliseconds / (to - from)) * (poses - next);
    const settled = elapsed > 4 * BATCH_MILLISECONDS;
    if (settled && waited > WORKER_BOUND * elapsed && left > WORTH_SHARING_MILLISECONDS + 2 * toPrepare) crew.recruit();
  }
}
