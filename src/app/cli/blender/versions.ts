// Which version a Blender is. Each is asked once a day, and again when its program file changes.
import { mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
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

function storedAnswers(): Record<string, string> {
  try {
    return { ...JSON.parse(readFileSync(cacheFile(), "utf8"))[today()] };
  } catch {
    return {};
  }
}

function store(stamp: string, text: string): void {
  try {
    mkdirSync(dirname(cacheFile()), { recursive: true });
    writeFileSync(cacheFile(), JSON.stringify({ [today()]: { ...storedAnswers(), [stamp]: text } }));
  } catch {
    // Without a cache, the next command asks again.
  }
}

async function ask(program: string): Promise<string> {
  const { size, mtimeMs, ctimeMs } = statSync(program);
  const stamp = [program, realpathSync(program), size, mtimeMs, ctimeMs].join(" ");
  const stored = storedAnswers()[stamp];
  if (typeof stored === "string") return stored;
  const command = [...commandFor(program), "--version"];
  const { log } = await inTemporaryFolder(program, (folder) => runProcess(command, folder, ANSWER_SECONDS));
  const text = log.match(/^Blender \d+\.\d+.*|build hash: \w+/gm)?.join(", ") ?? "";
  // Installing another `bpy` does not change Python's own file.
  if (text && !isPython(program)) store(stamp, text);
  return text;
}

export async function versionOfBlender(program: string): Promise<BlenderVersion> {
  const answer = asked.get(program) ?? ask(program).catch(() => "");
  asked.set(program, answer);
  const text = await answer;
  const [, major = 0, minor = 0] = /Blender (\d+)\.(\d+)/.exec(text) ?? [];
  return { series: 100 * Number(major) + Number(minor), text };
}
