// A glTF that holds only the accessors that we need, each checked against its bytes. The library decodes that one.
import type { GLTF, JSONDocument } from "@gltf-transform/core";
import type { Limits } from "../../../../../schemas/limits.js";
import { Budget } from "../../budget.js";
import type { Buffers } from "./buffers.js";
import { dracoCounts } from "./draco-header.js";
import { type Entry, type GltfJson, invalid, type Meshopt, type Primitive } from "./schema.js";

export const COMPONENTS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 } as const;
const ARRAYS = {
  5120: Int8Array,
  5121: Uint8Array,
  5122: Int16Array,
  5123: Uint16Array,
  5125: Uint32Array,
  5126: Float32Array,
};
const bytesOf = (componentType: keyof typeof ARRAYS): number => ARRAYS[componentType].BYTES_PER_ELEMENT;
export const MESHOPT = "EXT_meshopt_compression";
export const DRACO = "KHR_draco_mesh_compression";

/** About what the library's objects for one accessor weigh. */
const BYTES_PER_ACCESSOR = 512;

/** An accessor whose view went through one of meshopt's lossy filters, and its bytes in the decoded view. */
export interface FilteredAccessor {
  readonly accessor: number;
  readonly bytes: Uint8Array;
  readonly packed: Meshopt;
  readonly start: number;
  readonly end: number;
}

export interface DracoPrimitive {
  readonly bytes: Uint8Array;
  /** The accessors of its positions and weights, each with Draco's id for it. */
  readonly attributes: readonly { readonly accessor: number; readonly id: number }[];
}

interface View {
  readonly packed: Meshopt | undefined;
  readonly index: number;
  readonly bytes: Uint8Array;
  readonly byteLength: number;
  readonly byteStride: number | undefined;
}

/** The decoder trusts these rules of the extension. */
function isDecodable({ mode, filter, byteStride: stride, count }: Meshopt): boolean {
  if (mode !== "ATTRIBUTES") {
    return filter === "NONE" && (stride === 2 || stride === 4) && (mode === "INDICES" || count % 3 === 0);
  }
  if (filter === "NONE" || filter === "EXPONENTIAL") return stride % 4 === 0;
  return stride === 8 || (stride === 4 && filter !== "QUATERNION");
}

export class Subset {
  /** From an accessor's index in the file to its index here. */
  readonly accessorIndex = new Map<number, number>();
  /** For a sparse morph target: the accessors here of its indices and of its values. */
  readonly sparseParts = new Map<number, readonly [indices: number, values: number]>();
  /** Accessors that are one plain run of bytes. The library is slow to make thousands of those, as keys need. */
  readonly plain = new Map<number, ArrayLike<number>>();
  readonly extensions = new Set<typeof MESHOPT | typeof DRACO>();
  readonly filtered: FilteredAccessor[] = [];
  readonly dracoPrimitives: DracoPrimitive[] = [];
  readonly #views = new Map<number, View>();
  readonly #resources: JSONDocument["resources"] = {};
  readonly #buffers: GLTF.IBuffer[] = [];
  readonly #bufferViews: GLTF.IBufferView[] = [];
  readonly #accessors: GLTF.IAccessor[] = [];
  readonly #primitives: GLTF.IMeshPrimitive[] = [];
  readonly #budget: Budget;

  constructor(
    private readonly json: GltfJson,
    private readonly buffers: Buffers,
    limits: Limits,
  ) {
    this.#budget = new Budget(limits.body_bytes, "bytes of geometry and keys once decoded", "body_bytes");
  }

  /** Each view gets a buffer of its own, which is a window on the file's bytes. */
  #view(wanted: number, from: string): View {
    const known = this.#views.get(wanted);
    if (known) return known;
    const entry = this.json.get("bufferViews", wanted, from);
    const pointer = `/bufferViews/${wanted}`;
    const packed = entry.extensions?.[MESHOPT] ?? entry.extensions?.KHR_meshopt_compression;
    const bytes = this.buffers.bytesOf(packed ?? entry, pointer);
    const byteLength = packed ? packed.count * packed.byteStride : bytes.length;
    if (packed) {
      if (!isDecodable(packed)) invalid(pointer, "its meshopt mode, filter, count and stride do not go together");
      this.#budget.spend(byteLength);
      this.extensions.add(MESHOPT);
    }
    const index = this.#views.size;
    const view = { index, bytes, packed, byteLength, byteStride: entry.byteStride || undefined };
    this.#resources[`view${index}`] = bytes as Uint8Array<ArrayBuffer>;
    this.#buffers.push({ uri: `view${index}`, byteLength: bytes.length });
    const extensions = packed && { [MESHOPT]: { ...packed, buffer: index, byteOffset: 0 } };
    this.#bufferViews.push({ buffer: index, byteLength, byteStride: view.byteStride, extensions });
    this.#views.set(wanted, view);
    return view;
  }

  /** The index here of the view that holds `count` elements of `size` bytes. */
  #span(at: { bufferView: number; byteOffset: number }, count: number, size: number, pointer: string): number {
    const { index, byteLength, byteStride = size } = this.#view(at.bufferView, `${pointer}/bufferView`);
    if (byteStride < size) invalid(pointer, `its elements have ${size} bytes, and its view's stride is ${byteStride}`);
    const end = at.byteOffset + (count > 0 ? (count - 1) * byteStride + size : 0);
    if (end > byteLength) invalid(pointer, `it ends at byte ${end} of a view that has ${byteLength}`);
    return index;
  }

  #sparse({ sparse, count }: Entry<"accessors">, size: number, pointer: string): GLTF.IAccessor["sparse"] {
    if (!sparse) return undefined;
    const { indices, values } = sparse;
    if (sparse.count > count) invalid(`${pointer}/count`, `it is ${sparse.count}, and the accessor has ${count}`);
    const indexView = this.#span(indices, sparse.count, bytesOf(indices.componentType), `${pointer}/indices`);
    return {
      count: sparse.count,
      indices: { ...indices, bufferView: indexView },
      values: { ...values, bufferView: this.#span(values, sparse.count, size, `${pointer}/values`) },
    };
  }

  addAccessor(wanted: number, from: string): void {
    if (this.plain.has(wanted)) return;
    const { bufferView, byteOffset, count, type, componentType, sparse } = this.json.get("accessors", wanted, from);
    const [pointer, size] = [`/accessors/${wanted}`, COMPONENTS[type] * bytesOf(componentType)];
    const view = bufferView === undefined ? undefined : this.#view(bufferView, `${pointer}/bufferView`);
    if (bufferView === undefined || !view || sparse || view.packed || (view.byteStride ?? size) !== size) {
      this.#addForLibrary(wanted, from);
      return;
    }
    this.#span({ bufferView, byteOffset }, count, size, pointer);
    this.#budget.spend(BYTES_PER_ACCESSOR + count * size);
    const copy = new Uint8Array(view.bytes.subarray(byteOffset, byteOffset + count * size));
    this.plain.set(wanted, new ARRAYS[componentType](copy.buffer));
  }

  #addForLibrary(wanted: number, from: string): number {
    const known = this.accessorIndex.get(wanted);
    if (known !== undefined) return known;
    const entry = this.json.get("accessors", wanted, from);
    const { bufferView, byteOffset, count, type, componentType } = entry;
    const pointer = `/accessors/${wanted}`;
    const size = COMPONENTS[type] * bytesOf(componentType);
    this.accessorIndex.set(wanted, this.#accessors.length);
    this.#accessors.push({
      ...entry,
      bufferView: bufferView === undefined ? undefined : this.#span({ bufferView, byteOffset }, count, size, pointer),
      sparse: this.#sparse(entry, size, `${pointer}/sparse`),
    });
    this.#budget.spend(BYTES_PER_ACCESSOR + count * size);
    const view = bufferView === undefined ? undefined : this.#view(bufferView, pointer);
    if (view?.packed?.filter === "EXPONENTIAL" || view?.packed?.filter === "QUATERNION") {
      const end = byteOffset + count * (view.byteStride ?? size);
      this.filtered.push({ accessor: wanted, bytes: view.bytes, packed: view.packed, start: byteOffset, end });
    }
    return this.#accessors.length - 1;
  }

  /** The library would fill in a sparse accessor's zeros, so its two lists are decoded as accessors of their own. */
  addMorphTarget(wanted: number, from: string): void {
    const entry = this.json.get("accessors", wanted, from);
    const { bufferView, type, componentType } = entry;
    const size = COMPONENTS[type] * bytesOf(componentType);
    const sparse = bufferView === undefined && this.#sparse(entry, size, `/accessors/${wanted}/sparse`);
    if (!sparse) this.addAccessor(wanted, from);
    else if (!this.sparseParts.has(wanted)) {
      const { count, indices, values } = sparse;
      this.#budget.spend(2 * BYTES_PER_ACCESSOR + count * (size + 4));
      const end = this.#accessors.push(
        { ...indices, count, type: "SCALAR" },
        { ...values, count, type, componentType },
      );
      this.sparseParts.set(wanted, [end - 2, end - 1]);
    }
  }

  /** Has the named attributes of a primitive, and its indices, decoded by Draco if they are so packed. */
  addDraco(primitive: Primitive, semantics: readonly string[], pointer: string): void {
    const packed = primitive.extensions?.[DRACO];
    if (!packed) return;
    const view = this.#view(packed.bufferView, `${pointer}/extensions/${DRACO}/bufferView`);
    const { points, faces } = dracoCounts(view.bytes) ?? invalid(pointer, "its Draco data has no valid header");
    const countOf = (index: number | undefined): number =>
      index === undefined ? 0 : this.json.get("accessors", index, pointer).count;
    const vertices = countOf(primitive.attributes.POSITION);
    if (points > 2 * vertices || 3 * faces > (countOf(primitive.indices) || vertices)) {
      invalid(pointer, "its Draco data claims more vertices or triangles than its accessors have");
    }
    const used = semantics.filter((semantic) => packed.attributes[semantic] !== undefined);
    const mapped = (numberFor: (semantic: string) => number): Record<string, number> =>
      Object.fromEntries(used.map((semantic) => [semantic, numberFor(semantic)]));
    this.#budget.spend(12 * faces + 16 * vertices * used.length);
    this.extensions.add(DRACO);
    const attributes = used
      .filter((semantic) => /^(POSITION|WEIGHTS)/.test(semantic))
      .map((semantic) => ({
        accessor: primitive.attributes[semantic] as number,
        id: packed.attributes[semantic] as number,
      }));
    this.dracoPrimitives.push({ bytes: view.bytes, attributes });
    this.#primitives.push({
      attributes: mapped((semantic) => this.#addForLibrary(primitive.attributes[semantic] as number, pointer)),
      indices: primitive.indices === undefined ? undefined : this.#addForLibrary(primitive.indices, pointer),
      extensions: {
        [DRACO]: { bufferView: view.index, attributes: mapped((semantic) => packed.attributes[semantic] as number) },
      },
    });
  }

  get decodedBytes(): number {
    return this.#budget.spent;
  }

  toDocument(): JSONDocument {
    const json: GLTF.IGLTF = {
      asset: { version: "2.0" },
      extensionsUsed: [...this.extensions],
      buffers: this.#buffers,
      bufferViews: this.#bufferViews,
      accessors: this.#accessors,
      meshes: [{ primitives: this.#primitives }],
    };
    return { json, resources: this.#resources };
  }
}
