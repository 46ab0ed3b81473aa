import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

/** The commands that BLENDER names, with commas between them. A test that needs only one Blender takes the first. */
export const BLENDERS = (process.env.BLENDER || "blender").split(",");

export const repositoryPath = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** A folder that is removed when the running test ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "rigproof-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

interface BlenderRun {
  blender?: string;
  /** A .blend file to open first. */
  file?: string;
  env?: Record<string, string>;
  /** Whether the file's own scripts run. */
  trusted?: boolean;
}

/** Runs a Python script in headless Blender and gives what it printed. Rejects, with that text, if it fails. */
export function runBlender(script: string, args: string[], run: BlenderRun = {}): Promise<string> {
  const { blender = BLENDERS[0], file, env, trusted } = run;
  const start = [
    "-b",
    "--factory-startup",
    trusted ? "--enable-autoexec" : "--disable-autoexec",
    ...(file ? [file] : []),
  ];
  const all = [...start, "--python-exit-code", "1", "--python", script, "--", ...args];
  return new Promise((resolve, reject) => {
    execFile(blender, all, { env: { ...process.env, ...env }, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
      if (error) reject(new Error(`${error.message}\n${stdout.slice(-4000)}`));
      else resolve(stdout + stderr);
    });
  });
}
