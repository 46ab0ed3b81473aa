// What the parts of one run of `init`, `check` or `build` share: threads, the cache, and each source's rigs.

import { stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import type { Piscina } from "piscina";
import type { InputFile } from "../../../assets/document/parts.js";
import { RIG_PART } from "../../operations/operation.js";
import { commandLimits, thisMachine } from "../../server/config.js";
import { blenderVersionFor, type Extraction, extractRigs, isBlend } from "../blender/run-blender.js";
import { failedTo } from "../exit.js";
import { CACHE_FOLDER, type ProjectFlags } from "../flags.js";
import { readFiles } from "../inputs.js";
import { FileGuard } from "../output.js";
import type { TaskCall, Tasks } from "../tasks.js";
import { withProgressBar } from "../terminal.js";
import {
  areCurrent,
  Cache,
  type Digests,
  digestOf,
  digestOfFile,
  digestOfInputs,
  digestsOf,
  type Slot,
} from "./cache.js";

/** Room for a Blender, or for a large character on a thread. */
const MEMORY_A_JOB = 2 ** 30;

/** The first task starts the pool, so a run that the cache answers has none. An idle pool lets the process end. */
function onThreads(maxThreads: number): Tasks {
  const options = { filename: new URL("../tasks.js", import.meta.url).href, minThreads: 0, idleTimeout: Infinity };
  let pool: Promise<Piscina> | undefined;
  const task = (name: keyof Tasks) => async (job: TaskCall) => {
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

/** What is known of a source without loading its rigs, which can be large. */
interface Known {
  /** It changes if anything does that the rigs depend on. */
  readonly digest: string;
  /** The other files that a .blend file names, by their absolute paths. */
  readonly libraries: Digests;
  /** The absolute paths of the files that its collection exporters write. */
  readonly exported: readonly string[];
  /** Where it lay, if it names other files. A copy of the project elsewhere names its own. */
  readonly place?: string;
}

export type OpenSource = Known & { rigs(): Promise<InputFile[]> };
type Choice = Pick<Extraction, "armature" | "frames">;

/** Blender is started only if the cache does not have the rig documents. */
export async function openSource(run: ProjectRun, source: string, choice: Choice = {}): Promise<OpenSource> {
  const { folder, flags, guard, cache, limits } = run;
  const path = join(folder, source);
  guard.willRead(path);
  if (!isBlend(source)) {
    const rigs = await readFiles(path, RIG_PART, { limits, guard });
    return { digest: digestOfInputs(rigs), libraries: {}, exported: [], rigs: async () => rigs };
  }
  const content = await digestOfFile(path).catch(failedTo(`read ${path}`));
  const key = [content, await blenderVersionFor(path, flags), flags.trustScripts];
  const [slot, rigsSlot] = ["extracted", "rigs"].map((kind): Slot => [kind, source, choice]);

  const extract = async (): Promise<[Known, InputFile[]]> => {
    const startedAt = Date.now();
    const { rigs, exported, libraries: paths } = await extractRigs(path, { ...flags, ...choice });
    const libraries = await digestsOf(folder, paths);
    const digest = digestOf(JSON.stringify([key, libraries]), digestOfInputs(rigs));
    const known = { digest, libraries, exported, place: paths.length + exported.length ? resolve(path) : undefined };
    // A file that was saved while Blender ran may not be the one that it read.
    const times = await Promise.all([path, ...paths].map((each) => stat(each).catch(() => undefined)));
    if (times.every((time) => !time || time.ctimeMs < startedAt || time.ctimeMs > Date.now() + 1)) {
      await cache.set(rigsSlot, digest, rigs);
      await cache.set(slot, key, known);
    }
    return [known, rigs];
  };

  const kept = await cache.get<Known>(slot, key);
  const isKept = kept && [undefined, resolve(path)].includes(kept.place) && (await areCurrent(folder, kept.libraries));
  let [known, rigs] = isKept ? [kept, undefined] : await extract();
  for (const library of Object.keys(known.libraries)) guard.willRead(library);
  const load = async (): Promise<InputFile[]> =>
    (rigs ??= (await cache.get<InputFile[]>(rigsSlot, known.digest)) ?? (await extract())[1]);
  return { ...known, rigs: load };
}
