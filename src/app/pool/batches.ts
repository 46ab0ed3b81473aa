// Pulls a series out of its workers in batches, and puts them in order.

import { type Batch, type Bytes, type SeriesAnswer, WorkerRefusal } from "./messages.js";
import type { Task } from "./task.js";
import type { TimeLimit } from "./time-limit.js";

// Large enough that messages and writes cost little; small enough to hold little memory and to show progress.
const BATCH_POSES = 4;
const [LEAST_BATCH_BYTES, MOST_BATCH_BYTES] = [2 ** 19, 2 * 2 ** 20];
const BATCH_MILLISECONDS = 25;
/** Work that must be left, beyond twice the cost of reading the body again, for another worker to be of use. */
const WORTH_SHARING_MILLISECONDS = 500;
/** Below this share of the time spent waiting for workers, the reader or the socket is what is slow. */
const WORKER_BOUND = 0.8;

export interface TaskGroup {
  /** Those that are ready for pulls. The first stays to the end. */
  readonly tasks: readonly Task[];
  readonly work: TimeLimit;
  /** Adds a task later, if a worker has nothing else to do. */
  addTask(): void;
}

interface Piece {
  /** Valid until the next piece is asked for. */
  readonly bytes: Bytes;
  /** The share of the poses that have been given, with these. */
  readonly progress: number;
}

function posesInBatch(bytesAPose: number, millisecondsAPose: number): number {
  const bytes = Math.min(MOST_BATCH_BYTES, Math.max(LEAST_BATCH_BYTES, BATCH_POSES * bytesAPose));
  return Math.max(1, Math.floor(Math.min(bytes / bytesAPose, BATCH_MILLISECONDS / millisecondsAPose)));
}

export async function* batchesOf(
  { poses, milliseconds: toPrepare }: SeriesAnswer,
  group: TaskGroup,
): AsyncGenerator<Piece> {
  const pulled: { task: Task; from: number; to: number; batch: Promise<Batch> }[] = [];
  const [start, spentBefore] = [performance.now(), group.work.spentMilliseconds];
  let [next, size] = [0, 1];

  const pullMore = (): void => {
    for (const task of group.tasks) {
      while (next < poses && !task.finishing && task.freeBuffers.length > 0) {
        const [from, to] = [next, Math.min(next + size, poses)];
        pulled.push({ task, from, to, batch: task.pull({ from, to, buffer: task.freeBuffers.pop() as ArrayBuffer }) });
        next = to;
      }
    }
  };

  pullMore();
  for (let first = pulled.shift(); first; first = pulled.shift()) {
    const { task, from, to } = first;
    const { bytes, milliseconds, problem } = await group.work.spend(first.batch);
    if (bytes.length > 0) yield { bytes, progress: to / poses };
    if (problem) throw new WorkerRefusal(problem);

    size = posesInBatch(bytes.length / (to - from), milliseconds / (to - from));
    task.freeBuffers.push(bytes.buffer);
    pullMore();

    const [elapsed, waited] = [performance.now() - start, group.work.spentMilliseconds - spentBefore];
    const left = (milliseconds / (to - from)) * (poses - next);
    const settled = elapsed > 4 * BATCH_MILLISECONDS;
    if (settled && waited > WORKER_BOUND * elapsed && left > WORTH_SHARING_MILLISECONDS + 2 * toPrepare)
      group.addTask();
  }
}
