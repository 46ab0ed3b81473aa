// From the paths on a command line to an operation's parts.
import { createReadStream, statSync } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import type { Limits } from "../../../schemas/limits.js";
import type { InputFile, PartSpec, Parts } from "../../assets/document/parts.js";
import { setBy } from "../../assets/formats/budget.js";
import { SETTINGS_SUFFIXES } from "../../assets/formats/import-settings.js";
import { extensionOf, SourceFile } from "../../assets/formats/source-file.js";
import { FORMATS } from "../../assets/formats/table.js";
import { Refusal, refuse } from "../../core/issues/refusal.js";
import type { Progress } from "../../core/model/progress.js";
import { RIG_PART } from "../operations/operation.js";
import { type Extraction, extractRigs, isBlend } from "./blender/run-blender.js";
import { failedTo } from "./exit.js";
import type { FileGuard } from "./output.js";
import { godotExport, isBlendImport } from "./ship/godot-import.js";

function companionPaths(path: string, content: Uint8Array, limits: Limits, withImages: boolean): string[] {
  // Only the name is asked, so that a large rig document is not parsed twice.
  const format = FORMATS.find(({ extensions }) => extensions.includes(extensionOf(path)));
  try {
    return format?.companionPaths?.(new SourceFile({ content }, limits), withImages) ?? [];
  } catch (error) {
    // The importer says what is wrong with it.
    if (error instanceof Refusal) return [];
    throw error;
  }
}

function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** The file that a relative path leads to, unless that path or a link on it leaves the folder. */
async function fileWithin(folder: string, name: string): Promise<{ path: string; size: number } | undefined> {
  if (isAbsolute(name) || !isWithin(folder, resolve(folder, name))) return undefined;
  const path = await realpath(resolve(folder, name)).catch(() => undefined);
  if (path === undefined || !isWithin(folder, path)) return undefined;
  const found = await stat(path);
  return found.isFile() ? { path, size: found.size } : undefined;
}

/**
 * The files beside this one that it needs. One that is not there is left for the importer to report. The guard is
 * told of that one too, so that `view` sees it arrive.
 */
export async function sidecarsOf(
  path: string,
  bytes: Uint8Array,
  limits: Limits,
  withImages = false,
  guard?: Pick<FileGuard, "willRead">,
): Promise<InputFile[]> {
  const names = companionPaths(path, bytes, limits, withImages);
  if (names.length === 0) return [];
  const folder = await realpath(dirname(path));
  const files: InputFile[] = [];
  let size = bytes.length;
  for (const name of names) {
    if (isWithin(folder, resolve(folder, name))) guard?.willRead(resolve(dirname(path), name));
    const file = await fileWithin(folder, name);
    if (!file) continue;
    size += file.size;
    refuseIfTooLarge(`With the files that it names, ${path}`, size, limits);
    files.push({ name, content: await readFile(file.path) });
  }
  return files;
}

export interface InputSettings {
  readonly extraction?: Extraction;
  readonly limits: Limits;
  /** Is told of every file that is read. */
  readonly guard?: Pick<FileGuard, "willRead">;
  readonly progress?: Progress;
}

function refuseIfTooLarge(path: string, size: number, limits: Limits): void {
  if (size > limits.body_bytes)
    refuse("BODY_TOO_LARGE", `${path} is over ${limits.body_bytes} bytes.${setBy("body_bytes")}`);
}

/** The size of a pipe is not known, and a file that is not there is reported when it is read. */
const sizeOf = async (path: string): Promise<number> => (await stat(path).catch(() => undefined))?.size ?? 0;

async function readWithin(path: string, limits: Limits): Promise<Uint8Array> {
  const known = path === "-" ? 0 : await sizeOf(path);
  refuseIfTooLarge(path, known, limits);
  if (known > 0) return readFile(path);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 20 })) {
    size += chunk.length;
    refuseIfTooLarge(path, size, limits);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The guard is also told of the settings that are not there, so that `view` sees them appear. */
export async function importSettingsBeside(model: string, { limits, guard }: InputSettings): Promise<InputFile[]> {
  const files: InputFile[] = [];
  for (const path of SETTINGS_SUFFIXES.map((suffix) => model + suffix)) {
    guard?.willRead(path);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) continue;
    files.push({ name: basename(path), content: await readWithin(path, limits).catch(failedTo(`read ${path}`)) });
  }
  return files;
}

/** What one path gives: a file with the buffers and import settings beside it, or the rigs of a .blend. */
export async function readFiles(path: string, spec: PartSpec, reading: InputSettings): Promise<InputFile[]> {
  const { limits, guard, extraction = {}, progress } = reading;
  guard?.willRead(path);
  if (isBlend(path)) {
    progress?.(`Opening ${basename(path)} in Blender`, 0, 1);
    const single = !(spec.name === RIG_PART.name && spec.repeats);
    const { rigs, libraries } = await extractRigs(path, { ...extraction, single });
    for (const library of libraries) guard?.willRead(library);
    return rigs;
  }
  if (isBlendImport(path) && spec.name === "export") {
    const blend = path.replace(/\.import$/i, "");
    progress?.(`Exporting ${basename(blend)} as Godot does`, 0, 1);
    return godotExport(blend, await importSettingsBeside(blend, reading), extraction);
  }
  const name = path === "-" ? undefined : basename(path);
  const content = await readWithin(path, limits).catch(failedTo(`read ${path}`));
  if (spec.holds !== "file" || !name) return [{ name, content }];
  const sidecars = sidecarsOf(path, content, limits, spec.withImages, guard);
  const buffers = await sidecars.catch(failedTo(`read the buffers of ${path}`));
  const settings = spec.name === "export" ? await importSettingsBeside(path, reading) : [];
  return [{ name, content }, ...buffers, ...settings];
}

/** `paths` has an entry for each of `specs`. The choice of armature and frames applies only to the first part. */
export async function readParts(
  specs: readonly PartSpec[],
  paths: readonly (readonly string[])[],
  reading: InputSettings,
): Promise<Parts> {
  const ofLaterParts = { ...reading, extraction: { ...reading.extraction, armature: undefined, frames: undefined } };
  // A refusal for size need not wait for Blender.
  for (const path of paths.flat()) if (!isBlend(path)) refuseIfTooLarge(path, await sizeOf(path), reading.limits);
  const parts: Record<string, InputFile[]> = {};
  for (const [index, spec] of specs.entries()) {
    for (const path of paths[index]) {
      const files = await readFiles(path, spec, index === 0 ? reading : ofLaterParts);
      parts[spec.name] = [...(parts[spec.name] ?? []), ...files];
    }
  }
  return parts;
}
