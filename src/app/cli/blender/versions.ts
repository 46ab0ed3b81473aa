// Which version a Blender is, and which one saved a file.

import { createReadStream, mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { Gunzip } from "fflate";
import { Decompress } from "fzstd";
import { attempt } from "../exit.js";
import { isPython } from "./installs.js";
import { commandFor, inTemporaryFolder, runProcess } from "./process.js";

export interface BlenderVersion {
  /** 100 × major + minor, or 0 if the program did not answer as a Blender. */
  readonly series: number;
  /** The whole version, with the build's hash if it has one. */
  readonly text: string;
}

const ANSWER_SECONDS = 60;
const asked = new Map<string, Promise<string>>();

const cacheFile = (): string => join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "rigproof/blenders.json");

/** A launcher, such as Snap's, stays the same when its Blender is updated, so no answer is kept for long. */
const today = (): string => new Date().toDateString();

const storedAnswers = (): Record<string, string> => ({
  ...attempt(() => JSON.parse(readFileSync(cacheFile(), "utf8"))[today()]),
});

function store(stamp: string, text: string): void {
  mkdirSync(dirname(cacheFile()), { recursive: true });
  writeFileSync(cacheFile(), JSON.stringify({ [today()]: { ...storedAnswers(), [stamp]: text } }));
}

/** Each is asked once a day, and again when its program file changes. */
async function ask(program: string): Promise<string> {
  const { size, mtimeMs, ctimeMs } = statSync(program);
  const stamp = [program, realpathSync(program), size, mtimeMs, ctimeMs].join(" ");
  const stored = storedAnswers()[stamp];
  if (typeof stored === "string") return stored;
  const command = [...commandFor(program), "--version"];
  const { log } = await inTemporaryFolder(program, (folder) => runProcess(command, folder, ANSWER_SECONDS));
  const text = log.match(/^Blender \d+\.\d+.*|build hash: \w+/gm)?.join(", ") ?? "";
  // Installing another `bpy` does not change Python's own file. Without a cache, the next command asks again.
  if (text && !isPython(program)) attempt(() => store(stamp, text));
  return text;
}

export async function versionOfBlender(program: string): Promise<BlenderVersion> {
  const answer = asked.get(program) ?? ask(program).catch(() => "");
  asked.set(program, answer);
  const text = await answer;
  const [, major = 0, minor = 0] = /Blender (\d+)\.(\d+)/.exec(text) ?? [];
  return { series: 100 * Number(major) + Number(minor), text };
}

/** A Zstandard block holds at most 128 KiB, and must be whole to be read. */
const HEAD_BYTES = 2 ** 18;
/** Blender 5.0 lengthened the header from BLENDER-v405 to BLENDER17-01v0500. */
const HEADER = /^BLENDER(?:[-_][vV](\d{3})|\d\d-\d\dv(\d{4}))/;

/** The version that saved a .blend file, as 100 × major + minor. The file may be compressed. */
export async function versionOfFile(path: string): Promise<number | undefined> {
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
