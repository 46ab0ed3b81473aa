// rigproof.lock: which exports `build` wrote, and from what. Paths are relative to the project's folder.
import { readFile } from "node:fs/promises";
import { z } from "zod";
import { failedTo, UsageError } from "../exit.js";
import type { Output } from "../output.js";

export const LOCK_FILE = "rigproof.lock";

/** Each string is a SHA-256 digest. */
const entrySchema = z.object({
  file: z.string(),
  options: z.string(),
  inputs: z.record(z.string(), z.string()),
  ok: z.boolean(),
});
type LockEntry = z.output<typeof entrySchema>;
const lockSchema = z.object({ format: z.literal(1), exports: z.record(z.string(), entrySchema) });

export async function readLock(path: string): Promise<Map<string, LockEntry>> {
  const text = await readFile(path, "utf8").catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOENT" ? undefined : failedTo(`read ${path}`)(error),
  );
  try {
    return new Map(text === undefined ? [] : Object.entries(lockSchema.parse(JSON.parse(text.trimStart())).exports));
  } catch {
    throw new UsageError(`${path} is not as \`build\` writes it. Restore it, or delete it and build with --force.`);
  }
}

export function lockOutput(path: string, entries: ReadonlyMap<string, LockEntry>): Output {
  const exports = Object.fromEntries([...entries].sort(([a], [b]) => (a < b ? -1 : 1)));
  return { path, chunks: [`${JSON.stringify({ format: 1, exports }, null, 2)}\n`] };
}
