// The buffers that lie beside a glTF file.
import { readFile, realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import type { Limits } from "../../schemas/limits.js";
import { decode, inflate } from "../document/decode/decode.js";
import type { InputFile } from "../document/parts.js";
import { isRecord } from "../document/read/reading.js";
import { pathOfUri } from "../formats/gltf/read/buffers.js";
import { isGlb, splitGlb } from "../formats/gltf/read/container.js";
import { Refusal, refuse } from "../issues/refusal.js";

function bufferPaths(content: Uint8Array, limits: Limits): string[] {
  let json: unknown;
  try {
    const bytes = inflate(content, limits);
    json = isGlb(bytes) ? splitGlb(bytes, limits).json : decode(bytes, limits);
  } catch (error) {
    // The importer says what is wrong with it.
    if (!(error instanceof Refusal)) throw error;
  }
  const buffers: unknown[] = isRecord(json) && Array.isArray(json.buffers) ? json.buffers : [];
  const uris = buffers.flatMap((buffer) => (isRecord(buffer) && typeof buffer.uri === "string" ? buffer.uri : []));
  return [...new Set(uris.filter((uri) => !/^[a-z][a-z\d+.-]*:/i.test(uri)).map(pathOfUri))];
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

/** The files beside this one that it needs. One that is not there is left for the importer to report. */
export async function sidecarsOf(path: string, bytes: Uint8Array, limits: Limits): Promise<InputFile[]> {
  if (!/\.(gltf|glb)(\.gz)?$/i.test(path)) return [];
  const folder = await realpath(dirname(path));
  const files: InputFile[] = [];
  let size = bytes.length;
  for (const name of bufferPaths(bytes, limits)) {
    const file = await fileWithin(folder, name);
    if (!file) continue;
    size += file.size;
    if (size > limits.body_bytes) {
      const message = `With its buffers, ${path} is over ${limits.body_bytes} bytes. RIGPROOF_BODY_BYTES sets that limit.`;
      refuse("BODY_TOO_LARGE", message);
    }
    files.push({ name, content: await readFile(file.path) });
  }
  return files;
}
