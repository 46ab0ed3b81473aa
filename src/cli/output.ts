import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { failedTo, UsageError } from "./exit.js";

export const isStandardStream = (path: string | undefined): path is "-" | undefined =>
  path === undefined || path === "-";

/** Refuses, before any work, to write over an input: by any name, link or not. */
export async function protectInputs(
  outputs: readonly (string | undefined)[],
  inputs: readonly string[],
): Promise<void> {
  const identity = (path: string): Promise<string | undefined> =>
    stat(path, { bigint: true }).then(
      ({ dev, ino }) => `${dev} ${ino}`,
      () => undefined,
    );
  const taken = new Set(await Promise.all(inputs.map(identity)));
  for (const path of outputs) {
    const existing = isStandardStream(path) ? undefined : await identity(path);
    if (existing && taken.has(existing)) throw new UsageError(`${path} is an input; write somewhere else.`);
  }
}

type Chunks = Iterable<Uint8Array | string>;

const INTERRUPTS = ["SIGINT", "SIGTERM"] as const;

/** The file appears whole or not at all. */
async function writeAtomically(path: string, chunks: Chunks): Promise<void> {
  const target = await realpath(path).catch(() => path);
  // A device or a pipe, such as /dev/null, is written to, not replaced.
  if ((await stat(target).catch(() => undefined))?.isFile() === false) return writeFile(target, chunks);

  const partial = join(dirname(target), `.${basename(target).slice(0, 64)}.${randomUUID()}`);
  const abandon = (signal: NodeJS.Signals): void => {
    rmSync(partial, { force: true });
    process.kill(process.pid, signal);
  };
  for (const signal of INTERRUPTS) process.once(signal, abandon);
  try {
    await writeFile(partial, chunks, { flag: "wx" });
    await rename(partial, target);
  } finally {
    for (const signal of INTERRUPTS) process.off(signal, abandon);
    await rm(partial, { force: true });
  }
}

/** Writes to a file, or to standard output, taking each chunk only when the last has been accepted. */
export async function writeOutput(path: string | undefined, chunks: Chunks): Promise<void> {
  if (!isStandardStream(path)) return writeAtomically(path, chunks).catch(failedTo(`write ${path}`));
  for (const chunk of chunks) if (!process.stdout.write(chunk)) await once(process.stdout, "drain");
}
