// A command's outputs. They appear whole, and replace neither its inputs nor each other.

import { randomUUID } from "node:crypto";
import { fstatSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { chmod, realpath, stat, writeFile } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import { attempt, failedTo, mustDo, UsageError, withCleanup } from "./exit.js";

export const isStandardStream = (path: string | undefined): path is "-" | undefined =>
  path === undefined || path === "-";

export const lastExtension = (path = ""): string => extname(path).slice(1).toLowerCase();

/** The extensions that fit each form of output, beside the form's own name. */
const OTHER_EXTENSIONS: Record<string, readonly string[]> = {
  text: ["txt", "log"],
  json: ["txt"],
  ndjson: ["jsonl", "txt"],
  glb: ["vrm"],
  html: ["htm"],
  md: ["markdown", "txt"],
};

/** The same for every name of one file. A device or a pipe has none, since writing to it replaces nothing. */
function identityOf(path: string, descriptor: number): string | undefined {
  const found = isStandardStream(path)
    ? fstatSync(descriptor, { bigint: true })
    : statSync(path, { bigint: true, throwIfNoEntry: false });
  if (found) return found.isFile() ? `${found.dev} ${found.ino}` : undefined;
  const future = join(realpathSync(dirname(path)), basename(path));
  return process.platform === "linux" ? future : future.toLowerCase();
}

export class FileGuard {
  readonly #inputs = new Set<string>();
  readonly #outputs = new Map<string, string>();

  /** Refuses if an output is this file. */
  willRead(path: string): void {
    // The reader says why a file cannot be reached.
    const identity = attempt(() => identityOf(path, 0));
    if (identity === undefined) return;
    this.#inputs.add(identity);
    const output = this.#outputs.get(identity);
    if (output !== undefined) throw new UsageError(`${output} is an input; write somewhere else.`);
  }

  /** Refuses if the file is an input or another output, or if its extension does not fit the `form`, such as `glb`. */
  willWrite(path = "-", form = lastExtension(path)): void {
    const name = isStandardStream(path) ? "Standard output" : path;
    const identity = mustDo(`write ${path}`, () => identityOf(path, 1));
    if (identity === undefined) return;
    if (this.#inputs.has(identity)) throw new UsageError(`${name} is an input; write somewhere else.`);
    const other = this.#outputs.get(identity);
    if (other !== undefined && !(isStandardStream(path) && other === name)) {
      throw new UsageError(`${name} would hold two outputs; give each its own file.`);
    }
    const extension = lastExtension(path);
    if (!["", form, ...(OTHER_EXTENSIONS[form] ?? [])].includes(extension)) {
      throw new UsageError(`${path} would hold ${form}, not ${extension}. Give it another extension.`);
    }
    this.#outputs.set(identity, name);
  }
}

export interface Output {
  /** Standard output if there is none. */
  readonly path: string | undefined;
  /** Each is taken only when the last has been written. */
  readonly chunks: Iterable<Uint8Array | string>;
}

async function writeToStandardOutput({ chunks }: Output): Promise<void> {
  for (const chunk of chunks) {
    const error = await new Promise<NodeJS.ErrnoException | null | undefined>((done) =>
      process.stdout.write(chunk, done),
    );
    // A reader such as `head` may close the pipe early.
    if (error?.code === "EPIPE") return;
    if (error) failedTo("write to standard output")(error);
  }
}

/** Writes to a temporary file beside the target, and notes it in `targetOf` before it exists. */
async function stage(path: string, { chunks }: Output, targetOf: Map<string, string>): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  // A device or a pipe, such as /dev/null, is written to, not replaced.
  if (existing?.isFile() === false) return writeFile(target, chunks);
  const temporary = join(dirname(target), `.${basename(target).slice(0, 48)}.${randomUUID()}`);
  targetOf.set(temporary, target);
  await writeFile(temporary, chunks, { flag: "wx", mode: existing?.mode });
  // A new file's mode is narrowed by the umask, which would take a team's right to write.
  if (existing) await chmod(temporary, existing.mode);
}

/** No file appears until all are whole. */
export async function writeOutputs(outputs: readonly Output[]): Promise<void> {
  // This comes first, since a full pipe blocks the process, and the handlers below would then keep it from being stopped.
  for (const output of outputs) if (isStandardStream(output.path)) await writeToStandardOutput(output);

  const targetOf = new Map<string, string>();
  const removeTemporaries = (): void => {
    for (const temporary of targetOf.keys()) rmSync(temporary, { force: true });
  };
  await withCleanup(removeTemporaries, async () => {
    for (const output of outputs) {
      const { path } = output;
      if (!isStandardStream(path)) await stage(path, output, targetOf).catch(failedTo(`write ${path}`));
    }
    // Renaming without a pause leaves no moment at which a signal could stop it halfway.
    for (const [temporary, target] of targetOf) mustDo(`write ${target}`, () => renameSync(temporary, target));
  });
}

export const print = (text: string): Promise<void> => writeToStandardOutput({ path: "-", chunks: [`${text}\n`] });
