// Running the extractor in the user's Blender.
import { spawn } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { packagePath } from "../server/package-files.js";
import { UsageError } from "./exit.js";
import { printable } from "./terminal.js";

export interface Extraction {
  readonly blender?: string;
  readonly armature?: string;
  readonly frames?: string;
  readonly action?: readonly string[];
}

const KEPT_CHARACTERS = 4000;
const SHOWN_LINES = 8;

/** Blender's exit code, and the end of what it printed. */
function run(blender: string, args: readonly string[]): Promise<{ succeeded: boolean; log: string }> {
  return new Promise((done, fail) => {
    const child = spawn(blender, args, { stdio: ["ignore", "pipe", "pipe"] });
    let log = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        log = (log + text).slice(-KEPT_CHARACTERS);
      });
    }
    child.on("error", ({ code }: NodeJS.ErrnoException) => {
      fail(
        new UsageError(`A .blend file needs Blender, and ${blender} cannot be run (${code}). Name it with --blender.`),
      );
    });
    child.on("close", (code) => done({ succeeded: code === 0, log }));
  });
}

function failure(path: string, written: Buffer | undefined, log: string): UsageError {
  if (written?.toString("utf8", 0, 8) === '{"error"') {
    return new UsageError(`${path}: ${printable((JSON.parse(written.toString()) as { error: string }).error)}`);
  }
  const lines = log.split(/\r?\n/).filter(Boolean).slice(-SHOWN_LINES).map(printable);
  const advice = "If a newer Blender saved it, name one with --blender. Blender said:";
  return new UsageError([`Blender could not extract ${path}. ${advice}`, ...lines].join("\n  "));
}

/** The rig document of a .blend file, as JSON. The file's own scripts do not run. */
export async function extract(
  path: string,
  { blender = "blender", armature, frames, action = [] }: Extraction,
): Promise<Uint8Array> {
  const folder = await mkdtemp(join(tmpdir(), "rigproof-"));
  const output = join(folder, "rig.json");
  const flag = (name: string, value: string | undefined): string[] =>
    value === undefined ? [] : [`--${name}=${value}`];
  try {
    const { succeeded, log } = await run(blender, [
      ...["-b", "--factory-startup", "--disable-autoexec", resolve(path)],
      ...["--python-exit-code", "1", "--python", packagePath("blender/extract.py"), "--"],
      ...flag("output", output),
      ...flag("armature", armature),
      ...flag("frames", frames),
      ...action.flatMap((name) => flag("action", name)),
    ]);
    const written = await readFile(output).catch(() => undefined);
    if (!succeeded || !written) throw failure(path, written, log);
    return written;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
