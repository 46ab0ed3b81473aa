// Running this package's scripts on a .blend file, in the Blender that suits the file.
import { access, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { failedTo, UsageError } from "../exit.js";
import { blendersFor } from "./choose.js";
import { blenderFailure, hasCrashed } from "./failure.js";
import { commandFor, inTemporaryFolder, runProcess, scriptFor } from "./process.js";
import { versionOfBlender } from "./versions.js";

export interface BlenderSettings {
  /** A command on PATH, or a path. Without it, the machine is searched. */
  readonly blender?: string;
  /** In seconds. */
  readonly blenderTimeout?: number;
  /** Whether the file's own scripts and Python drivers run. */
  readonly trustScripts?: boolean;
}

export interface Blender {
  /** An empty folder that this Blender can read and write. It is removed when the work ends. */
  readonly folder: string;
  /** Opens the file, does one of the jobs in blender/rigproof/jobs.py, and gives that job's result. */
  run<Result>(job: { readonly kind: string; readonly [setting: string]: unknown }): Promise<Result>;
  /** A file that a job wrote in the folder. */
  read(name: string): Promise<Buffer>;
}

export const DEFAULT_TIMEOUT_SECONDS = 600;

/** If Blender crashes, `work` starts again with the next Blender and a new folder. If all do, the first is reported. */
export async function withBlender<Result>(
  path: string,
  { blender, blenderTimeout = DEFAULT_TIMEOUT_SECONDS, trustScripts }: BlenderSettings,
  work: (blender: Blender) => Promise<Result>,
): Promise<Result> {
  await access(path).catch(failedTo(`read ${path}`));
  const opening = ["-b", "--factory-startup", trustScripts ? "--enable-autoexec" : "--disable-autoexec", resolve(path)];
  const crashes: unknown[] = [];
  const blenderIn = (program: string, folder: string): Blender => {
    const read = (name: string) => readFile(join(folder, name));
    const script = ["--python-exit-code", "1", "--python", scriptFor(program, folder), "--", folder];
    const command = [...commandFor(program, resolve(path)), ...opening, ...script];
    const run: Blender["run"] = async (job) => {
      await writeFile(join(folder, "job.json"), JSON.stringify(job));
      const exit = await runProcess(command, folder, blenderTimeout);
      const written = exit.code === 0 ? await read("result.json").catch(() => undefined) : undefined;
      const result = written && JSON.parse(written.toString());
      if (result?.error) throw new UsageError(`${path}: ${result.error}`);
      if (result) return result;
      const error = await blenderFailure(path, program, exit, blenderTimeout);
      if (hasCrashed(exit)) crashes.push(error);
      throw error;
    };
    return { folder, run, read };
  };
  for await (const program of blendersFor(path, blender)) {
    try {
      return await inTemporaryFolder(program, (folder) => work(blenderIn(program, folder)));
    } catch (error) {
      if (!crashes.includes(error)) throw error;
    }
  }
  throw crashes[0];
}

/** The version and build of the Blender that is tried first on a file. It seldom has to start one to tell. */
export async function blenderVersionFor(path: string, { blender }: BlenderSettings): Promise<string> {
  const { value: program } = await blendersFor(path, blender).next();
  return (await versionOfBlender(program)).text;
}
