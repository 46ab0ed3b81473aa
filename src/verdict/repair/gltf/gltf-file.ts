// The user's glTF as its own JSON and bytes. A glTF-Transform document would drop the extensions that it does not know
// and renumber what they point at, so edits are made here, and everything that they leave alone keeps its index.
import { type GLTF, ImageUtils } from "@gltf-transform/core";
import type { Limits } from "../../../../schemas/limits.js";
import { toBase64 } from "../../../assets/document/base64.js";
import { decodeText, toUtf8 } from "../../../assets/document/decode/text.js";
import { joinBytes } from "../../../assets/document/join-bytes.js";
import { isGlb, outsidePaths, packGlb, pathOfUri, splitGltf } from "../../../assets/formats/gltf/container.js";
import { Accessors } from "../../../assets/formats/gltf/read/accessors.js";
import { Buffers, siblingsAt } from "../../../assets/formats/gltf/read/buffers.js";
import { checked, GltfJson, primitiveSchema, samplerSchema } from "../../../assets/formats/gltf/read/schema.js";
import { AccessorWriter } from "../../../assets/formats/gltf/write/accessors.js";
import { extensionOf, SourceFile } from "../../../assets/formats/source-file.js";
import { encodeVerbatim, parseVerbatim } from "./json-text.js";
import { accessorReferences, extensionNumbers, MESHOPT_EXTENSIONS, StableList, viewReferences } from "./references.js";

export type Container = "glb" | "gltf";

/** A glTF with the lists that a repair reads or adds to. Those that stay empty are not written. */
export type EditableJson = GLTF.IGLTF & Required<Pick<GLTF.IGLTF, (typeof LISTS)[number]>>;
const LISTS = ["nodes", "meshes", "skins", "animations", "accessors", "bufferViews", "buffers"] as const;

export interface FinishedFile {
  /** That of the file which it was made from. */
  readonly name: string | undefined;
  readonly content: Uint8Array;
  /** True if it is that file, byte for byte. */
  readonly isGiven: boolean;
  /** The relative paths that it still needs. */
  readonly outside: readonly string[];
  /** The size of the files that went into it. */
  readonly bytesBefore: number;
}

type Range = Pick<GLTF.IBufferView, "buffer" | "byteOffset" | "byteLength">;

const dataUri = (bytes: Uint8Array): string => `data:application/octet-stream;base64,${toBase64(bytes)}`;
const padding = (length: number): Uint8Array => new Uint8Array(-length & 3);

/** The reader checks only the entries that it uses, and a repair walks them all. */
function checkEntries(json: GltfJson): void {
  for (const [mesh, { primitives }] of json.all("meshes").entries()) {
    for (const [at, value] of primitives.entries()) checked(primitiveSchema, value, `/meshes/${mesh}/primitives/${at}`);
  }
  for (const [animation, { samplers }] of json.all("animations").entries()) {
    for (const [at, value] of samplers.entries())
      checked(samplerSchema, value, `/animations/${animation}/samplers/${at}`);
  }
  json.all("bufferViews");
  json.count("accessors");
}

/** A file's JSON as text, and the chunks of a GLB that follow its binary one. */
function textAndTail(file: SourceFile): { text: string; tail: Uint8Array } {
  const { bytes } = file;
  if (!isGlb(bytes)) {
    return { text: bytes.length > 0 ? decodeText(toUtf8(bytes)) : JSON.stringify(file.value()), tail: padding(0) };
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const { binary } = splitGltf(file);
  const jsonEnd = 20 + view.getUint32(12, true);
  const tail = bytes.subarray(binary ? jsonEnd + 8 + binary.length : jsonEnd, view.getUint32(8, true));
  const json = bytes.subarray(20, jsonEnd);
  const text = decodeText(toUtf8(json.subarray(0, json.findLastIndex(Boolean) + 1)));
  return { text, tail: tail.length >= 8 ? tail : padding(0) };
}

export class GltfFile {
  readonly json: EditableJson;
  readonly #accessors: StableList<GLTF.IAccessor>;
  readonly #views: StableList<GLTF.IBufferView>;
  /** The first buffer, as it came. */
  readonly #stored: Uint8Array;
  /** What was added: each view with its place in `#out`. */
  readonly #added = new WeakMap<GLTF.IBufferView, number>();
  readonly #out: AccessorWriter;
  readonly #tail: Uint8Array;
  /** True if an unknown extension may point into the buffer, whose bytes must then all stay where they are. */
  readonly #keepsLayout: boolean;
  /** The JSON as it was before any edit. */
  readonly #unedited: string;

  constructor(
    readonly given: SourceFile,
    private readonly siblings: readonly SourceFile[],
    private readonly limits: Limits,
  ) {
    const source = { ...splitGltf(given), siblings };
    const entries = new GltfJson(source.json);
    checkEntries(entries);
    const { text, tail } = textAndTail(given);
    const parsed = parseVerbatim(text);
    for (const list of LISTS) parsed[list] ??= [];
    const json = parsed as EditableJson;
    this.json = json;
    this.#tail = tail;
    this.#out = new AccessorWriter(limits.reply_bytes);

    const buffers = new Buffers(entries, source);
    const bytesOf = (buffer: number): Uint8Array =>
      buffers.bytesOf({ buffer, byteOffset: 0, byteLength: json.buffers[buffer].byteLength }, `/buffers/${buffer}`);
    this.#stored = entries.all("buffers").length > 0 ? bytesOf(0) : new Uint8Array();
    for (const [index, buffer] of json.buffers.entries()) {
      if (index > 0 && buffer.uri !== undefined) buffer.uri = dataUri(bytesOf(index));
    }

    const { keys, numbers } = extensionNumbers(json);
    this.#keepsLayout = keys.has("buffer");
    const emptyAccessor = (): GLTF.IAccessor => ({ componentType: 5126, type: "SCALAR", count: 1 });
    this.#accessors = new StableList(json.accessors, accessorReferences(json), numbers, emptyAccessor);
    this.#views = new StableList(json.bufferViews, viewReferences(json), numbers, () =>
      this.#viewOf(new Uint8Array(4)),
    );
    this.#unedited = JSON.stringify(json);
  }

  /** The view that `#out` has at this index, as one of the file's. */
  #adopt(index: number): GLTF.IBufferView {
    const { byteOffset = 0, ...view } = this.#out.bufferViews[index];
    this.#added.set(view, byteOffset);
    return view;
  }

  #viewOf(bytes: Uint8Array): GLTF.IBufferView {
    return this.#adopt(this.#out.addView(bytes));
  }

  /** Moves into the buffer each image whose file came with it. */
  #embedImages(): void {
    const paths = outsidePaths(this.json, "images");
    for (const image of paths.length > 0 ? (this.json.images ?? []) : []) {
      if (typeof image?.uri !== "string" || !paths.includes(pathOfUri(image.uri))) continue;
      const found = siblingsAt(image.uri, this.siblings);
      if (found.length !== 1 || found[0].bytes.length === 0) continue;
      const [{ bytes }] = found;
      image.mimeType ??= ImageUtils.getMimeType(bytes) ?? ImageUtils.extensionToMimeType(extensionOf(image.uri));
      image.bufferView = this.#views.add(this.#viewOf(bytes));
      delete image.uri;
    }
  }

  /** Adds the accessor that `write` makes. Its index holds until the next call of `size`, `decode` or `finish`. */
  addAccessor(write: (out: AccessorWriter) => number): number {
    const out = this.#out;
    const accessor = out.accessors[write(out)];
    for (const [holder, key] of viewReferences({ accessors: [accessor] }))
      holder[key] = this.#views.add(this.#adopt(holder[key]));
    return this.#accessors.add(accessor);
  }

  /** Adds an accessor of zeros, shaped like another. */
  addZerosLike(index: number): number {
    const { type, count } = this.json.accessors[index];
    return this.#accessors.add({ componentType: 5126, type, count });
  }

  /** The JSON to write, and the pieces of the first buffer, without the data that nothing uses any longer. */
  #layOut(): { json: GLTF.IGLTF; pieces: Uint8Array[] } {
    const { json } = this;
    this.#accessors.collect(accessorReferences(json));
    this.#views.collect(viewReferences(json));
    const bufferViews = json.bufferViews.map((view) => (view.extensions ? structuredClone(view) : { ...view }));
    const ranges = bufferViews
      .filter((_, index) => !this.#added.has(json.bufferViews[index]))
      .flatMap((view) => [view, ...MESHOPT_EXTENSIONS.flatMap((name) => (view.extensions?.[name] ?? []) as Range[])])
      .filter(({ buffer }) => buffer === 0)
      .sort((a, b) => (a.byteOffset ?? 0) - (b.byteOffset ?? 0));

    const pieces: Uint8Array[] = [];
    let length = 0;
    const append = (bytes: Uint8Array): void => {
      pieces.push(bytes);
      length += bytes.length;
    };
    if (this.#keepsLayout) append(this.#stored);
    // Ranges may overlap. Gaps between them are cut in fours, so that each keeps its alignment.
    let copied = 0;
    for (const range of this.#keepsLayout ? [] : ranges) {
      const start = range.byteOffset ?? 0;
      if (start > copied) copied += 4 * Math.floor((start - copied) / 4);
      range.byteOffset = start - copied + length;
      append(this.#stored.subarray(copied, start + range.byteLength));
      copied = Math.max(copied, start + range.byteLength);
    }
    for (const [index, view] of json.bufferViews.entries()) {
      const start = this.#added.get(view);
      if (start === undefined) continue;
      if (length & 3) append(padding(length));
      bufferViews[index].byteOffset = length;
      append(this.#out.buffer.bytes.subarray(start, start + view.byteLength));
    }
    const buffers = length > 0 ? [{ ...json.buffers[0], uri: undefined, byteLength: length }] : [];
    append(padding(length));
    const written: GLTF.IGLTF = { ...json, bufferViews, buffers: [...buffers, ...json.buffers.slice(buffers.length)] };
    for (const list of LISTS) if (written[list]?.length === 0) delete written[list];
    return { json: written, pieces };
  }

  /** The bytes of its JSON and its data, as a GLB holds them. */
  size(): number {
    const { json, pieces } = this.#layOut();
    return pieces.reduce((sum, { length }) => sum + length, encodeVerbatim(json).length);
  }

  /** The accessors as they now stand, with those in the Draco data of these primitives. */
  decode(primitives: readonly GLTF.IMeshPrimitive[] = []): Promise<Accessors> {
    const limits = { ...this.limits, body_bytes: this.limits.body_bytes + this.limits.reply_bytes };
    const source = { ...splitGltf(new SourceFile({ content: this.#toBytes("glb") }, limits)), siblings: [] };
    const packed = primitives.map((each) => ({ ...checked(primitiveSchema, each, "/meshes"), pointer: "/meshes" }));
    return Accessors.open(new GltfJson(source.json), source, packed, limits);
  }

  /** The file to hand out. One that needs no change comes back byte for byte. */
  finish(container: Container): FinishedFile {
    const { json, given, siblings } = this;
    const keepsContainer = isGlb(given.bytes) === (container === "glb");
    const isUnedited = this.#out.buffer.length === 0 && JSON.stringify(json) === this.#unedited;
    const isGiven = keepsContainer && given.bytes.length > 0 && isUnedited;
    // A GLB that names images was made so on purpose, as where several models share them.
    if (container === "glb" && !keepsContainer) this.#embedImages();
    const original = splitGltf(given).json;
    const buffers = outsidePaths(original, "buffers");
    const outside = [...(isGiven ? buffers : []), ...outsidePaths(json, "images")];
    const taken = [...buffers, ...outsidePaths(original, "images")].filter((path) => !outside.includes(path));
    const sources = new Set([given, ...taken.flatMap((path) => siblingsAt(path, siblings))]);
    const bytesBefore = [...sources].reduce((sum, { bytes }) => sum + bytes.length, 0);
    const content = isGiven ? given.bytes : this.#toBytes(container);
    return { name: given.name, content, isGiven, outside, bytesBefore };
  }

  /** One file, with every buffer within it. */
  #toBytes(container: Container): Uint8Array {
    const { json, pieces } = this.#layOut();
    const binary = joinBytes(pieces);
    if (container === "gltf") {
      if (json.buffers && binary.length > 0) json.buffers[0].uri = dataUri(binary);
      return encodeVerbatim(json);
    }
    const glb = joinBytes([packGlb(encodeVerbatim(json), binary), this.#tail]);
    new DataView(glb.buffer).setUint32(8, glb.length, true);
    return glb;
  }
}
