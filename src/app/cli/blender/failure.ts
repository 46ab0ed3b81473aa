// Why Blender ended without a result.
import { constants } from "node:os";
import { UsageError } from "../exit.js";
import { versionOfFile } from "./file-version.js";
import type { BlenderExit } from "./process.js";
import { versionOfBlender } from "./versions.js";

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
export const hasCrashed = (exit: BlenderExit): boolean =>
  CRASH_SIGNALS.includes(signalOf(exit) ?? "") || (exit.code ?? 0) >= FIRST_ERROR_STATUS;

export async function blenderFailure(path: string, program: string, exit: BlenderExit, seconds: number) {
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
