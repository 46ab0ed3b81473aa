// Blender as a child process that outlives neither its time limit nor rigproof.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { packagePath } from "../../server/package-files.js";
import { attempt, mustDo, UsageError, withCleanup } from "../exit.js";
import { FLATPAK_ID, isPython } from "./installs.js";

export interface BlenderExit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly timedOut: boolean;
  /** The end of what it printed. */
  readonly log: string;
}

const KEPT_CHARACTERS = 4000;
const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** The whole group is stopped, since `blender` is often a script that starts the real one. It may have ended. */
function stop(child: ChildProcess): void {
  attempt(() => (HAS_PROCESS_GROUPS && child.pid ? process.kill(-child.pid, "SIGKILL") : child.kill("SIGKILL")));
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

const isFlatpak = (program: string): boolean => basename(program) === FLATPAK_ID;

/** Gives `work` a temporary folder that the program can see. It is removed however the work or the process ends. */
export function inTemporaryFolder<Result>(program: string, work: (folder: string) => Promise<Result>): Promise<Result> {
  // A Flatpak has a /tmp of its own, but shares its cache folder with the host.
  const parent = isFlatpak(program) ? join(homedir(), ".var/app", FLATPAK_ID, "cache") : tmpdir();
  let folder: string | undefined;
  const remove = (): void => {
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  return withCleanup(remove, () => {
    folder = mustDo(`make a temporary folder in ${parent}`, () => {
      if (isFlatpak(program)) mkdirSync(parent, { recursive: true });
      return mkdtempSync(join(parent, "rigproof-"));
    });
    return work(folder);
  });
}

/** Our script, where the program can read it. A Flatpak cannot see /usr, where npm may install us. */
export function scriptFor(program: string, folder: string): string {
  if (isFlatpak(program)) cpSync(packagePath("blender"), join(folder, "blender"), { recursive: true });
  return join(isFlatpak(program) ? folder : packagePath("."), "blender/job.py");
}

/** The words that start the program as a Blender, with leave to read `file`. */
export function commandFor(program: string, file?: string): string[] {
  if (isPython(program)) return [program, packagePath("blender/launch_bpy.py")];
  if (!isFlatpak(program) || !file) return [program];
  return ["flatpak", "run", "--die-with-parent", `--filesystem=${dirname(file).replace(/[\\:]/g, "\\$&")}`, FLATPAK_ID];
}

/** Blender keeps its own temporary files and crash log in `folder`. */
export function runProcess(
  [blender, ...args]: readonly string[],
  folder: string,
  seconds: number,
): Promise<BlenderExit> {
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
  }, 1000 * seconds);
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
