import { randomUUID } from "node:crypto";
import { renameSync, rmSync } from "node:fs";
import { chmod, realpath, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { withCleanup } from "./cleanup.js";
import { failedTo } from "./exit.js";
import { isStandardStream } from "./file-guard.js";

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
    for (const [temporary, target] of targetOf) {
      try {
        renameSync(temporary, target);
      } catch (error) {
        failedTo(`write ${target}`)(error);
      }
    }
  });
}

export const print = (text: string): Promise<void> => writeToStandardOutput({ path: "-", chunks: [`${text}\n`] });
