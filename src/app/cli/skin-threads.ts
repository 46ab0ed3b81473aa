import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { allowSkinThreads } from "../../runtime/skin/threads.js";

/** Beyond this many, waking the threads takes as long as their parts of a mesh. */
const MOST_THREADS = 8;

/** For a process that runs one operation. The service and `check` give each core an operation of its own. */
export function skinOnEveryCore(): void {
  allowSkinThreads(Math.min(availableParallelism(), MOST_THREADS), (workerData) => {
    // A thread that cannot start claims no work, and the others do it.
    new Worker(new URL("./skin-thread.js", import.meta.url), { workerData }).on("error", () => {}).unref();
  });
}
