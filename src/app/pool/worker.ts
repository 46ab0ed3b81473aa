// The entry point of a worker thread.
import { on } from "node:events";
import { getHeapStatistics } from "node:v8";
import { parentPort } from "node:worker_threads";
import { DEFAULT_LIMITS } from "../../../schemas/limits.js";
import { sampleOptionsSchema } from "../../../schemas/options.js";
import { listenForReservations } from "../../core/model/memory.js";
import { answer, batchOf } from "./answer.js";
import { collectGarbage } from "./garbage.js";
import { forgetOlderHalf } from "./kept-rigs.js";
import type { Assignment, Pull } from "./messages.js";
import { Reservation } from "./reservation.js";

/** A thread that is larger than this and its kept rigs after a task collects its garbage, which V8 would otherwise keep. */
const LARGEST_IDLE_BYTES = 64 * 2 ** 20;
const EMPTY_THREAD_BYTES = 32 * 2 ** 20;

/** Buffers are freed after a collection has returned, so a size that is too large is measured once more. */
function staysOver(bytes: number): boolean {
  return [1, 2].every(() => {
    collectGarbage();
    const { used_heap_size, external_memory } = getHeapStatistics();
    return used_heap_size + external_memory > bytes;
  });
}

export default async function work(assignment: Assignment): Promise<void> {
  await serve(assignment);
  const { total_heap_size, external_memory } = getHeapStatistics();
  if (total_heap_size + external_memory <= LARGEST_IDLE_BYTES + assignment.keptBytes) return;
  // A rig gains working memory as it is used, so the kept rigs are measured and not estimated.
  while (staysOver(EMPTY_THREAD_BYTES + assignment.keptBytes)) if (!forgetOlderHalf()) return;
}

async function serve(assignment: Assignment): Promise<void> {
  const { job, port, secondary } = assignment;
  const memory = new Reservation(assignment);
  try {
    port.postMessage("started");
    listenForReservations((purpose, bytes) => memory.forWork(purpose, bytes));
    const { answer: first, series } = await answer(job, secondary, memory);
    // From here on the main thread expects only batches.
    listenForReservations(undefined);
    port.postMessage(first, first.kind === "whole" ? [first.bytes.buffer] : []);
    if (!series) return;
    for await (const [pull] of on(port, "message") as AsyncIterable<[Pull | null]>) {
      if (!pull) return;
      const batch = batchOf(series, job, pull);
      port.postMessage(batch, [batch.bytes.buffer]);
    }
  } finally {
    port.close();
  }
}

/** Takes one small rig from bytes to bytes, so that the first real request finds the code loaded and compiled. */
async function warmUp(): Promise<void> {
  const keys = [1, 2].map((frame) => ({ co: [frame, frame] }));
  const rig = {
    armature: { bones: [{ name: "A", rest: { location: [0, 1, 0] } }] },
    meshes: [{ name: "M", positions: [0, 0, 0], weights: [[[0, 1]]] }],
    actions: [{ name: "Move", fcurves: [{ data_path: 'pose.bones["A"].location', keyframe_points: keys }] }],
  };
  const job = {
    operation: "sample",
    options: sampleOptionsSchema.parse({}),
    limits: DEFAULT_LIMITS,
    contentType: "",
    replyType: "application/json",
    body: new TextEncoder().encode(JSON.stringify(rig)),
  } as const;
  const { series, answer: result } = await answer(job);
  if (!series) throw new Error(`A worker could not warm up: ${JSON.stringify(result)}`);
  batchOf(series, job, { from: 0, to: series.frames.length, buffer: new ArrayBuffer(0) });
}

await warmUp();
parentPort?.postMessage("warm");
