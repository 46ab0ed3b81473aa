// Why Blender ended without a result.
import { createReadStream } from "node:fs";
import { constants } from "node:os";
import { Gunzip } from "fflate";
import { Decompress } from "fzstd";
import { UsageError } from "../exit.js";
import { type BlenderExit, type BlenderSettings, blenderVersionText, DEFAULT_TIMEOUT_SECONDS } from "./run-blender.js";

const SHOWN_LINES = 8;
/** A Zstandard block holds at most 128 KiB, and must be whole to be read. */
const HEAD_BYTES = 2 ** 18;
const HEADER = /^BLENDER(?:[-_][vV](\d{3})|\d\d-\d\dv(\d{4}))/;

/** The version that saved a .blend file, as 100 × major + minor. The file may be compressed. */
async function versionOfFile(path: string): Promise<number | undefined> {
  let header = "";
  const keep = (bytes: Uint8Array): void => {
    header += String.fromCharCode(...bytes.subarray(0, 20));
  };
  try {
    const head = Buffer.concat(await createReadStream(path, { end: HEAD_BYTES }).toArray());
    if (head[0] === 0x1f) new Gunzip(keep).push(head.subarray(0, 4096));
    else if (head[0] === 0x28) new Decompress(keep).push(head);
    else keep(head);
  } catch {
    // A damaged file has no version to go by.
  }
  const [, short, long] = HEADER.exec(header) ?? [];
  return Number(short ?? long) || undefined;
}

const versionText = (version: number): string => `${Math.floor(version / 100)}.${version % 100}`;

async function versionAdvice(path: string, settings: BlenderSettings): Promise<string> {
  const saved = await versionOfFile(path);
  if (saved === undefined) return " The file does not begin as a .blend file does.";
  const [, major, minor] = /^Blender (\d+)\.(\d+)/m.exec(await blenderVersionText(settings)) ?? [];
  const running = 100 * Number(major) + Number(minor);
  return saved > running
    ? ` Blender ${versionText(saved)} saved it, and this is ${versionText(running)}: name a newer one with --blender.`
    : "";
}

/** A script that starts Blender reports its signal as an exit code of 128 more. */
const signalOf = ({ code, signal }: BlenderExit): string | undefined =>
  signal ?? Object.entries(constants.signals).find(([, number]) => 128 + number === code)?.[0];

export async function blenderFailure(path: string, exit: BlenderExit, settings: BlenderSettings): Promise<UsageError> {
  const lines = exit.log.split(/\r?\n/).filter(Boolean).slice(-SHOWN_LINES);
  const said = lines.length > 0 ? " Blender said:" : "";
  if (exit.timedOut) {
    const { blenderTimeout = DEFAULT_TIMEOUT_SECONDS } = settings;
    const message = `Blender was stopped after ${blenderTimeout} s on ${path}. --blender-timeout sets that time limit.`;
    return new UsageError(message + said, lines);
  }
  const signal = signalOf(exit);
  const what = signal ? `crashed with ${signal} on` : "could not extract";
  return new UsageError(`Blender ${what} ${path}.${await versionAdvice(path, settings)}${said}`, lines);
}
