// Which Blender opens a file. The nearest to the one that saved it shows it most as its author saw it.
import { delimiter } from "node:path";
import { UsageError } from "../exit.js";
import { installedBlenders, installedPythons, programNamed, thisHost } from "./installs.js";
import { type BlenderVersion, versionOfBlender, versionOfFile } from "./versions.js";

type Install = BlenderVersion & { readonly program: string };

const OLDEST_SUPPORTED = 304;

/** Oldest first. Of several programs with one version, only the first that was found is kept. */
async function byVersion(programs: readonly string[]): Promise<Install[]> {
  const all = await Promise.all(programs.map(async (program) => ({ program, ...(await versionOfBlender(program)) })));
  const distinct = all.filter(({ text }, index) => all.findIndex((other) => other.text === text) === index);
  return distinct.sort((a, b) => a.series - b.series);
}

/**
 * The programs to try on a file, best first: those that are not older than it, from the oldest up, and then the
 * others, from the newest down. It gives at least one.
 */
export async function* blendersFor(path: string, flag: string | undefined, host = thisHost()): AsyncGenerator<string> {
  const names = flag === undefined ? (host.env.RIGPROOF_BLENDER ?? "").split(delimiter).filter(Boolean) : [flag];
  const named = names.map((name) => programNamed(name, host));
  if (named.length === 1) return yield named[0];

  const needed = Math.max((await versionOfFile(path)) ?? 0, OLDEST_SUPPORTED);
  const newEnough = (all: Install[]) => all.filter(({ series }) => series >= needed).map(({ program }) => program);
  const blenders = await byVersion(named.length > 0 ? named : installedBlenders(host));
  yield* newEnough(blenders);
  // Few Pythons have `bpy`, and their answers cannot be kept, so they are asked only when no Blender will do.
  const pythons = (await byVersion(named.length > 0 ? [] : installedPythons(host))).filter(({ series }) => series > 0);
  yield* newEnough(pythons);

  const all = [...blenders, ...pythons].sort((a, b) => b.series - a.series);
  if (all.length === 0) {
    const ways = "Install Blender or Python's bpy package, or name one with RIGPROOF_BLENDER or --blender.";
    throw new UsageError(`A .blend file needs Blender, and none was found. ${ways}`);
  }
  yield* all.filter(({ series }) => series < needed).map(({ program }) => program);
}
