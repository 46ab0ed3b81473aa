// Blender as a child process that outlives neither its time limit nor rigproof.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withCleanup } from "../cleanup.js";
import { failedTo, UsageError } from "../exit.js";

export interface BlenderSettings {
  /** A command on PATH, or a path. */
  readonly blender?: string;
  /** In seconds. */
  readonly blenderTimeout?: number;
  /** Whether the file's own scripts and Python drivers run. */
  readonly trustScripts?: boolean;
}

export interface BlenderExit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly timedOut: boolean;
  /** The end of what it printed. */
  readonly log: string;
}

export const DEFAULT_BLENDER = "blender";
export const DEFAULT_TIMEOUT_SECONDS = 600;
const KEPT_CHARACTERS = 4000;
const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** The whole group is stopped, since `blender` is often a script that starts the real one. */
function stop(child: ChildProcess): void {
  try {
    if (HAS_PROCESS_GROUPS && child.pid) process.kill(-child.pid, "SIGKILL");
    else child.kill("SIGKILL");
  } catch {
    // It has already ended.
  }
}

/** No handler runs on SIGKILL, but this shell's input closes then, and it cleans up in our place. It reads Blender's id. */
function startWatchdog(folder: string): ChildProcess | undefined {
  if (!HAS_PROCESS_GROUPS) return undefined;
  const script = 'read group && { read _; kill -s KILL -- "-$group"; }; rm -rf -- "$1"';
  const shell = spawn("/bin/sh", ["-c", script, "rigproof", folder], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without a shell, only this last resort is lost.
  for (const emitter of [shell, shell.stdin]) emitter.on("error", () => {});
  return shell;
}

/** Gives `work` a temporary folder, which is removed however the work or the process ends. */
export function inTemporaryFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  let folder: string | undefined;
  const remove = (): void => {
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  return withCleanup(remove, () => {
    try {
      folder = mkdtempSync(join(tmpdir(), "rigproof-"));
    } catch (error) {
      return failedTo(`make a temporary folder in ${tmpdir()}`)(error);
    }
    return work(folder);
  });
}

/** Blender keeps its own temporary files and crash log in `folder`. */
export function runBlender(args: readonly string[], folder: string, settings: BlenderSettings): Promise<BlenderExit> {
  const { blender = DEFAULT_BLENDER, blenderTimeout = DEFAULT_TIMEOUT_SECONDS } = settings;
  const env = { ...process.env, TMPDIR: folder, TMP: folder, TEMP: folder };
  // Starting a process takes a while, and Blender must not run unwatched for that long.
  const watchdog = startWatchdog(folder);
  const child = spawn(blender, args, { env, detached: HAS_PROCESS_GROUPS, stdio: ["ignore", "pipe", "pipe"] });
  if (child.pid) watchdog?.stdin?.write(`${child.pid}\n`);
  let [log, timedOut] = ["", false];
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      log = (log + text).slice(-KEPT_CHARACTERS);
    });
  }
  const timer = setTimeout(() => {
    timedOut = true;
    stop(child);
    // A process that left the group could hold the pipes open.
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  }, 1000 * blenderTimeout);
  const cleanUp = (): void => {
    clearTimeout(timer);
    stop(child);
    watchdog?.kill("SIGKILL");
  };
  return withCleanup(cleanUp, async () => {
    const [code, signal] = await once(child, "close").catch((error: NodeJS.ErrnoException) => {
      throw new UsageError(
        `A .blend file needs Blender, and ${blender} cannot be run (${error.code}). Name it with --blender.`,
      );
    });
    return { code, signal, timedOut, log };
  });
}

/** What `blender --version` prints, which includes the build's date and hash. */
export async function blenderVersionText(settings: BlenderSettings): Promise<string> {
  return (await inTemporaryFolder((folder) => runBlender(["--version"], folder, settings))).log;
}
