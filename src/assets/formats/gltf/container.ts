// GLB: a 12-byte header, then chunks, each with its length and type.
import type { Limits } from "../../../../schemas/limits.js";
import { refuse } from "../../../core/issues/refusal.js";
import { decodeJson } from "../../document/decode/json.js";
import { startsWith, toUtf8 } from "../../document/decode/text.js";
import { isRecord } from "../../document/read/reading.js";
import type { SourceFile } from "../source-file.js";

const MAGIC = [0x67, 0x6c, 0x54, 0x46];
const [JSON_CHUNK, BINARY_CHUNK] = [0x4e4f534a, 0x004e4942];
const [HEADER, CHUNK_HEADER] = [12, 8];

export const isGlb = (bytes: Uint8Array): boolean => startsWith(bytes, MAGIC);

const malformed = (cause: string): never => refuse("MALFORMED_BODY", `Not a valid GLB file: ${cause}.`);

export interface GltfContainer {
  readonly json: unknown;
  readonly binary: Uint8Array | undefined;
}

function splitGlb(bytes: Uint8Array, limits: Limits): GltfContainer {
  if (bytes.length < HEADER + CHUNK_HEADER) malformed("it is cut short within its header");
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const word = (at: number): number => view.getUint32(at, true);
  if (word(4) !== 2) malformed(`it has version ${word(4)}, and only version 2 is read`);
  const end = word(8);
  if (end > bytes.length) malformed(`it is cut short, at ${bytes.length} of ${end} bytes`);

  const chunkAt = (at: number): Uint8Array => {
    const start = at + CHUNK_HEADER;
    if (start + word(at) > end) malformed(`the chunk at byte ${at} runs past the file's end`);
    return bytes.subarray(start, start + word(at));
  };
  if (word(HEADER + 4) !== JSON_CHUNK) malformed("its first chunk is not JSON");
  const text = chunkAt(HEADER);
  const next = HEADER + CHUNK_HEADER + text.length;
  const hasBinary = next + CHUNK_HEADER <= end && word(next + 4) === BINARY_CHUNK;
  // The padding must be spaces, but some writers use zeros.
  const json = decodeJson(toUtf8(text.subarray(0, text.findLastIndex((byte) => byte !== 0) + 1)), limits);
  return { json, binary: hasBinary ? chunkAt(next) : undefined };
}

export const splitGltf = (file: SourceFile): GltfContainer =>
  isGlb(file.bytes) ? splitGlb(file.bytes, file.limits) : { json: file.value(), binary: undefined };

/** The path that a URI spells. Some writers leave a percent sign unescaped. */
export function pathOfUri(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}

/** The paths of the buffers, or the images, that are files of their own. */
export function outsidePaths(json: unknown, list: "buffers" | "images"): string[] {
  const entries: unknown[] = isRecord(json) && Array.isArray(json[list]) ? json[list] : [];
  const uris = entries.flatMap((entry) => (isRecord(entry) && typeof entry.uri === "string" ? entry.uri : []));
  return [...new Set(uris.filter((uri) => !/^[a-z][a-z\d+.-]*:/i.test(uri)).map(pathOfUri))];
}

/** A GLB from its two chunks. The length of `binary` must be a multiple of four. */
export function packGlb(json: Uint8Array, binary: Uint8Array): Uint8Array {
  const jsonLength = json.length + (-json.length & 3);
  const glb = new Uint8Array(20 + jsonLength + (binary.length > 0 ? 8 + binary.length : 0));
  const view = new DataView(glb.buffer);
  const setWords = (at: number, words: number[]): void => {
    for (const [index, word] of words.entries()) view.setUint32(at + 4 * index, word, true);
  };
  glb.set(MAGIC);
  setWords(MAGIC.length, [2, glb.length, jsonLength, JSON_CHUNK]);
  glb.fill(0x20, 20, 20 + jsonLength).set(json, 20);
  if (binary.length === 0) return glb;
  setWords(20 + jsonLength, [binary.length, BINARY_CHUNK]);
  glb.set(binary, 28 + jsonLength);
  return glb;
}
