// Where a glTF's bytes come from: its GLB chunk, a data URI, or a file sent with it. Nothing is ever opened.

import { refuse } from "../../../../core/issues/refusal.js";
import { quote } from "../../../../core/issues/wording.js";
import { fromBase64 } from "../../../document/base64.js";
import { baseName, type SourceFile } from "../../source-file.js";
import { type GltfContainer, pathOfUri } from "../container.js";
import { type GltfJson, invalid } from "./schema.js";

export interface GltfSource extends GltfContainer {
  readonly siblings: readonly SourceFile[];
}

interface ByteRange {
  readonly buffer: number;
  readonly byteOffset: number;
  readonly byteLength: number;
}

function fromDataUri(uri: string, pointer: string): Uint8Array {
  const comma = uri.indexOf(",");
  if (!/;base64$/i.test(uri.slice(0, comma))) invalid(pointer, "a data URI must be base64");
  return fromBase64(uri.slice(comma + 1)) ?? invalid(pointer, "the data URI is not valid base64");
}

/** The files that a relative URI may mean. */
export function siblingsAt(uri: string, siblings: readonly SourceFile[]): SourceFile[] {
  const path = pathOfUri(uri).normalize();
  const named = (matches: (name: string) => boolean): SourceFile[] =>
    siblings.filter(({ name }) => name !== undefined && matches(name.normalize()));
  const exact = named((name) => name === path || name === uri);
  // A form upload keeps only a path's last step.
  return exact.length > 0 ? exact : named((name) => baseName(name) === baseName(path));
}

function siblingFor(uri: string, siblings: readonly SourceFile[], pointer: string): Uint8Array {
  const found = siblingsAt(uri, siblings);
  if (found.length === 1) return found[0].bytes;
  const cause = found.length > 1 ? "several files have that name" : "no such file came with it";
  const message = `The glTF needs the buffer ${quote(pathOfUri(uri))}, and ${cause}. Send it beside the glTF, or export a GLB.`;
  return refuse("MISSING_FILE", message, { pointer });
}

export class Buffers {
  readonly #loaded = new Map<number, Uint8Array>();

  constructor(
    private readonly json: GltfJson,
    private readonly source: GltfSource,
  ) {}

  #load(index: number, from: string): Uint8Array {
    const { uri, byteLength } = this.json.get("buffers", index, from);
    const { binary, siblings } = this.source;
    const pointer = `/buffers/${index}/uri`;
    let bytes: Uint8Array;
    if (uri === undefined) bytes = (index === 0 && binary) || invalid(pointer, "it is missing, and so is a GLB chunk");
    else bytes = /^data:/i.test(uri) ? fromDataUri(uri, pointer) : siblingFor(uri, siblings, pointer);
    if (bytes.length >= byteLength) return bytes;
    const message = `The glTF's buffer ${index} is cut short, at ${bytes.length} of ${byteLength} bytes.`;
    return refuse("MALFORMED_BODY", message, { pointer: `/buffers/${index}` });
  }

  bytesOf({ buffer, byteOffset, byteLength }: ByteRange, pointer: string): Uint8Array {
    const bytes = this.#loaded.get(buffer) ?? this.#load(buffer, `${pointer}/buffer`);
    this.#loaded.set(buffer, bytes);
    const end = byteOffset + byteLength;
    if (end > bytes.length) invalid(pointer, `it ends at byte ${end} of a buffer that has ${bytes.length}`);
    return bytes.subarray(byteOffset, end);
  }
}
