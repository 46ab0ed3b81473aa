// What the parts of one run of `init`, `check` or `build` share.
import { join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import type { Piscina } from "piscina";
import { commandLimits } from "../../server/config.js";
import { thisMachine } from "../../server/machine.js";
import { FileGuard } from "../file-guard.js";
import { CACHE_FOLDER, type ProjectFlags } from "../flags.js";
import { withProgressBar } from "../progress-bar.js";
import type { Job, Tasks } from "../tasks.js";
import { Cache } from "./cache.js";

/** Room for a Blender, or for a large character on a thread. */
const MEMORY_A_JOB = 2 ** 30;

/** The first task starts the pool, so a run that the cache answers has none. An idle pool lets the process end. */
function onThreads(maxThreads: number): Tasks {
  const options = { filename: new URL("../tasks.js", import.meta.url).href, minThreads: 0, idleTimeout: Infinity };
  let pool: Promise<Piscina> | undefined;
  const task = (name: keyof Tasks) => async (job: Job) => {
    pool ??= import("piscina").then(({ Piscina }) => new Piscina({ ...options, maxThreads }));
    return (await pool).run({ name, job });
  };
  return { verify: task("verify"), repair: task("repair"), bake: task("bake"), page: task("page") };
}

export class ProjectRun {
  readonly limits = commandLimits();
  readonly guard = new FileGuard();
  readonly cache: Cache;
  readonly tasks: Tasks;
  /** Runs no more jobs at once than the flags or the machine allow. */
  readonly inTurn: LimitFunction;

  constructor(
    readonly folder: string,
    readonly flags: ProjectFlags,
  ) {
    const { cpus, memory } = thisMachine();
    const jobs = flags.jobs ?? Math.max(1, Math.min(cpus, Math.floor(memory / MEMORY_A_JOB)));
    this.cache = new Cache(flags.cache === false ? undefined : (flags.cache ?? join(folder, CACHE_FOLDER)));
    this.tasks = onThreads(jobs);
    this.inTurn = pLimit(jobs);
  }

  /** Works on the files side by side, under a progress bar that names the one that has taken longest. */
  forEach<File extends { path: string }, Result>(verb: string, files: File[], work: (file: File) => Promise<Result[]>) {
    return withProgressBar(async (progress): Promise<Result[]> => {
      const waiting = new Set(files);
      const show = ([first]: Set<File>) =>
        first && progress?.(`${verb} ${first.path}`, files.length - waiting.size, files.length);
      show(waiting);
      const run = (file: File) => work(file).finally(() => waiting.delete(file) && show(waiting));
      return (await Promise.all(files.map((file) => this.inTurn(run, file)))).flat();
    });
  }
}
