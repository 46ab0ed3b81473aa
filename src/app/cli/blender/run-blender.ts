// Running this package's scripts on a .blend file, in the Blender that suits the file.
import { access } from "node:fs/promises";
import { resolve } from "node:path";
import { failedTo, type UsageError } from "../exit.js";
import { blendersFor } from "./choose.js";
import { blenderFailure, hasCrashed } from "./failure.js";
import { type BlenderExit, commandFor, inTemporaryFolder, runProcess, scriptFor } from "./process.js";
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
  /** Opens the file and runs a script such as "blender/extract.py". It rejects after a crash or at the time limit. */
  run(script: string, args: readonly string[]): Promise<BlenderExit>;
  /** The error for a run that ended without a result, with Blender's last words. */
  failure(exit: BlenderExit): Promise<UsageError>;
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
  for await (const program of blendersFor(path, blender)) {
    const failure = (exit: BlenderExit) => blenderFailure(path, program, exit, blenderTimeout);
    const runIn = async (folder: string, script: string, args: readonly string[]): Promise<BlenderExit> => {
      const running = ["--python-exit-code", "1", "--python", scriptFor(program, folder, script), "--", ...args];
      const exit = await runProcess(
        [...commandFor(program, resolve(path)), ...opening, ...running],
        folder,
        blenderTimeout,
      );
      if (!exit.timedOut && !hasCrashed(exit)) return exit;
      const error = await failure(exit);
      if (!exit.timedOut) crashes.push(error);
      throw error;
    };
    try {
      return await inTemporaryFolder(program, (folder) =>
        work({ folder, failure, run: (...job) => runIn(folder, ...job) }),
      );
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
