import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** For files that last as long as the run. */
export const SCRATCH = mkdtempSync(join(tmpdir(), "rigproof-bench-"));
process.once("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** npm runs a script from the project's root. */
export const benchPath = (path: string): string => resolve("bench", path);

const [PEER] = (process.env.BLENDER || "blender5.2").split(",");

/** Runs the peer without a window. Gives what it printed. */
export function blender(...args: string[]): string {
  const all = ["-b", "--factory-startup", "--python-exit-code", "1", ...args];
  return execFileSync(PEER, all, { encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 });
}

export const blenderVersion = (): string => /Blender [\d.]+/.exec(blender("--version"))?.[0] ?? "Blender";
