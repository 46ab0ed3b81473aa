// From the paths on a command line to an operation's parts.

import { createReadStream, statSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import type { Limits } from "../../../schemas/limits.js";
import type { InputFile, PartSpec, Parts } from "../../assets/document/parts.js";
import { setBy } from "../../assets/formats/budget.js";
import { SETTINGS_SUFFIXES } from "../../assets/formats/import-settings.js";
import { refuse } from "../../core/issues/refusal.js";
import type { Progress } from "../../core/model/progress.js";
import { RIG_PART } from "../operations/rig-part.js";
import { type Extraction, extractRigs, isBlend } from "./blender/extract.js";
import { failedTo } from "./exit.js";
import type { FileGuard } from "./file-guard.js";
import { godotExport, isBlendImport } from "./ship/godot-import.js";
import { sidecarsOf } from "./sidecars.js";

export interface Reading {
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
export async function importSettingsBeside(model: string, { limits, guard }: Reading): Promise<InputFile[]> {
  const files: InputFile[] = [];
  for (const path of SETTINGS_SUFFIXES.map((suffix) => model + suffix)) {
    guard?.willRead(path);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) continue;
    files.push({ name: basename(path), content: await readWithin(path, limits).catch(failedTo(`read ${path}`)) });
  }
  return files;
}

/** What one path gives: a file with the buffers and import settings beside it, or the rigs of a .blend. */
export async function readFiles(path: string, spec: PartSpec, reading: Reading): Promise<InputFile[]> {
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
  reading: Reading,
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
