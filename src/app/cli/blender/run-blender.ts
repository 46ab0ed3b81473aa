// Running this package's scripts on a .blend file, in the Blender that suits the file.
import { access, readFile, writeFile } from "node:fs/promises";
import { constants } from "node:os";
import { basename, join, resolve } from "node:path";
import { failedTo, UsageError } from "../exit.js";
import { blendersFor } from "./choose.js";
import { type BlenderExit, commandFor, inTemporaryFolder, runProcess, scriptFor } from "./process.js";
import { versionOfBlender, versionOfFile } from "./versions.js";

const SHOWN_LINES = 8;
const CRASH_SIGNALS = ["SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP"];
/** On Windows, a crash ends a process with a status from this one up. */
const FIRST_ERROR_STATUS = 0xc0000000;

const seriesText = (series: number): string => `${Math.floor(series / 100)}.${series % 100}`;

async function versionAdvice(path: string, program: string): Promise<string> {
  const saved = await versionOfFile(path);
  if (saved === undefined) return " The file does not begin as a .blend file does.";
  const { series } = await versionOfBlender(program);
  if (series === 0) return ` ${program} does not answer as a Blender, or as a Python with bpy.`;
  if (saved <= series) return "";
  return ` Blender ${seriesText(saved)} saved it, and this is ${seriesText(series)}: install a newer one, or name it with --blender.`;
}

/** A script that starts Blender reports its signal as an exit code of 128 more. */
const signalOf = ({ code, signal }: BlenderExit): string | undefined =>
  signal ?? Object.entries(constants.signals).find(([, number]) => 128 + number === code)?.[0];

/** A Blender that was stopped from outside, as for lack of memory, has not crashed. */
const hasCrashed = (exit: BlenderExit): boolean =>
  CRASH_SIGNALS.includes(signalOf(exit) ?? "") || (exit.code ?? 0) >= FIRST_ERROR_STATUS;

async function blenderFailure(path: string, program: string, exit: BlenderExit, seconds: number) {
  const lines = exit.log.split(/\r?\n/).filter(Boolean).slice(-SHOWN_LINES);
  const said = lines.length > 0 ? " Blender said:" : "";
  if (exit.timedOut) {
    const message = `Blender was stopped after ${seconds} s on ${path}. --blender-timeout sets that time limit.`;
    return new UsageError(message + said, lines);
  }
  const signal = signalOf(exit);
  const what = signal ? `crashed with ${signal}` : hasCrashed(exit) ? "crashed" : "failed";
  return new UsageError(`Blender ${what} on ${path}.${await versionAdvice(path, program)}${said}`, lines);
}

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

export interface Extraction extends BlenderSettings {
  readonly armature?: string;
  /** Without `armature`, whether only the obvious one is taken. By default, every one that moves a mesh is. */
  readonly single?: boolean;
  readonly frames?: string;
  readonly action?: readonly string[];
  /** Whether what the modifiers make is recorded on every frame even of large meshes, as fitting to it needs. */
  readonly everyFinalPose?: boolean;
  /** Whether documents are JSON. By default they are CBOR, which is smaller and quicker. */
  readonly asJson?: boolean;
}

/** What the extractor lists in its output. */
export interface Index {
  /** A rig document for each armature. A file without one has a single rig with no bones. */
  readonly rigs: readonly { readonly armature: string; readonly file: string }[];
  /** The absolute paths of the libraries, images, caches and other files that the .blend names. */
  readonly libraries: readonly string[];
  /** The absolute paths that its collection exporters write to. */
  readonly exported: readonly string[];
}

export const isBlend = (path: string): boolean => /\.blend\d*$/i.test(path);

/** The documents of an index, each under the name of the .blend file. */
export const readRigs = (path: string, blender: Blender, { rigs }: Index) =>
  Promise.all(rigs.map(async (rig) => ({ ...rig, name: basename(path), content: await blender.read(rig.file) })));

export const extractRigs = (path: string, extraction: Extraction) =>
  withBlender(path, extraction, async (blender) => {
    const index = await blender.run<Index>({ ...extraction, kind: "extract" });
    return { ...index, rigs: await readRigs(path, blender, index) };
  });
