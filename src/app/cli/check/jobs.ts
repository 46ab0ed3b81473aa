// Working on many files at once.
import pLimit from "p-limit";
import { thisMachine } from "../../server/machine.js";
import { withProgressBar } from "../progress-bar.js";

/** Room for a Blender, or for a large character on a thread. */
const MEMORY_A_JOB = 2 ** 30;

/** How many sources this machine can work on at once. */
export function defaultJobs(): number {
  const { cpus, memory } = thisMachine();
  return Math.max(1, Math.min(cpus, Math.floor(memory / MEMORY_A_JOB)));
}

/** Works on `jobs` files at a time, under a progress bar that names the one that has taken longest. */
export function forEachFile<Item extends { readonly path: string }, Result>(
  verb: string,
  files: readonly Item[],
  jobs: number,
  work: (file: Item) => Promise<Result[]>,
): Promise<Result[]> {
  return withProgressBar(async (progress) => {
    const [limit, waiting] = [pLimit(jobs), new Set(files)];
    const show = ([first]: Set<Item>) =>
      first && progress?.(`${verb} ${first.path}`, files.length - waiting.size, files.length);
    show(waiting);
    const run = (file: Item) => work(file).finally(() => waiting.delete(file) && show(waiting));
    return (await Promise.all(files.map((file) => limit(run, file)))).flat();
  });
}
