// The buffers and images that lie beside a glTF file.
import { readFile, realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import type { Limits } from "../../../schemas/limits.js";
import type { InputFile } from "../../assets/document/parts.js";
import { extensionOf, SourceFile } from "../../assets/formats/source-file.js";
import { FORMATS } from "../../assets/formats/table.js";
import { Refusal, refuse } from "../../core/issues/refusal.js";
import type { FileGuard } from "./file-guard.js";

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
    if (size > limits.body_bytes) {
      const message = `With the files that it names, ${path} is over ${limits.body_bytes} bytes. RIGPROOF_BODY_BYTES sets that limit.`;
      refuse("BODY_TOO_LARGE", message);
    }
    files.push({ name, content: await readFile(file.path) });
  }
  return files;
}
