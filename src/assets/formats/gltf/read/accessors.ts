// The numbers of a glTF's accessors. Each is checked against its bytes, and decoded, when it is first used.
import type { DecoderModule } from "draco3dgltf";
import type { MeshoptDecoder } from "meshoptimizer/decoder";
import type { Limits } from "../../../../../schemas/limits.js";
import { refuse } from "../../../../core/issues/refusal.js";
import { reserveMemory } from "../../../../core/model/memory.js";
import { Budget } from "../../budget.js";
import { Buffers, type GltfSource } from "./buffers.js";
import { decodeDraco, dracoCounts } from "./draco.js";
import { decodeMeshopt, MESHOPT } from "./meshopt.js";
import {
  ARRAYS,
  COMPONENTS,
  type Components,
  DRACO,
  type Entry,
  type GltfJson,
  invalid,
  type Primitive,
} from "./schema.js";

type Shape = keyof typeof COMPONENTS;
type Elements = Pick<Entry<"accessors">, "bufferView" | "byteOffset" | "componentType" | "type" | "count">;

interface View {
  readonly bytes: Uint8Array;
  readonly stepIn?: (start: number, end: number) => number;
}

/** The integer that stands for 1 in a normalised accessor. */
const ONE: Record<number, number | undefined> = { 5120: 127, 5121: 255, 5122: 32767, 5123: 65535 };
const FLOAT = 5126;
const UNSIGNED = [5121, 5123, 5125];
/** About what the objects for one accessor weigh. */
const BYTES_PER_ACCESSOR = 512;

export class Accessors {
  readonly #views = new Map<number, View>();
  readonly #decoded = new Map<number, { values: Components; step: number }>();
  readonly #floats = new Map<number, Float32Array>();
  readonly #budget: Budget;
  #reserved = 0;
  #meshopt: typeof MeshoptDecoder | undefined;

  private constructor(
    private readonly json: GltfJson,
    private readonly buffers: Buffers,
    limits: Limits,
  ) {
    this.#budget = new Budget(limits.body_bytes, "bytes of geometry and keys once decoded", "body_bytes");
  }

  /** Draco's data is decoded for the given primitives. A decoder is loaded only for a file that needs it. */
  static async open(
    json: GltfJson,
    source: GltfSource,
    primitives: readonly (Primitive & { readonly pointer: string })[],
    limits: Limits,
  ): Promise<Accessors> {
    const accessors = new Accessors(json, new Buffers(json, source), limits);
    if (json.hasExtension("bufferViews", MESHOPT)) {
      accessors.#meshopt = (await import("meshoptimizer/decoder")).MeshoptDecoder;
      await accessors.#meshopt.ready;
    }
    // Each file gets a module of its own, as bad data can leave one unusable.
    let draco: DecoderModule | undefined;
    for (const primitive of primitives.filter(({ extensions }) => extensions?.[DRACO])) {
      draco ??= await (await import("draco3dgltf")).default.createDecoderModule();
      accessors.#decodeDraco(draco, primitive, primitive.pointer);
    }
    return accessors;
  }

  #spend(bytes: number): void {
    this.#budget.spend(BYTES_PER_ACCESSOR + bytes);
    if (this.#budget.spent <= this.#reserved) return;
    this.#reserved = this.#budget.spent + 2 ** 20;
    // The numbers are held as decoded, as floats, in the document and in the rig.
    reserveMemory("Decompressing", 4 * this.#reserved);
  }

  #decodeDraco(draco: DecoderModule, { attributes, indices, extensions }: Primitive, pointer: string): void {
    const { bufferView = 0, attributes: ids = {} } = extensions?.[DRACO] ?? {};
    const { bytes } = this.#view(bufferView, `${pointer}/extensions/${DRACO}/bufferView`);
    const { points, faces } = dracoCounts(bytes) ?? invalid(pointer, "its Draco data has no valid header");
    const countOf = (index?: number): number =>
      index === undefined ? 0 : this.json.get("accessors", index, pointer).count;
    const vertices = countOf(attributes.POSITION);
    if (points > 2 * vertices || 3 * faces > (countOf(indices) || vertices)) {
      invalid(pointer, "its Draco data claims more vertices or triangles than its accessors have");
    }
    const wanted = Object.entries(ids).flatMap(([semantic, id = 0]) => {
      const index = attributes[semantic];
      return typeof index === "number" ? { ...this.json.get("accessors", index, pointer), index, id } : [];
    });
    this.#spend(12 * faces + 16 * vertices * wanted.length);
    try {
      const decoded = decodeDraco(draco, bytes, wanted);
      for (const [at, { index }] of wanted.entries()) this.#decoded.set(index, decoded.attributes[at]);
      if (indices !== undefined) this.#decoded.set(indices, { values: decoded.corners, step: 0 });
    } catch {
      refuse("MALFORMED_BODY", `The glTF's ${DRACO} data cannot be decoded.`, { pointer });
    }
  }

  #view(index: number, from: string): View {
    const known = this.#views.get(index);
    if (known) return known;
    const [entry, pointer] = [this.json.get("bufferViews", index, from), `/bufferViews/${index}`];
    const packed = entry.extensions?.[MESHOPT[0]] ?? entry.extensions?.[MESHOPT[1]];
    const bytes = this.buffers.bytesOf(packed ?? entry, pointer);
    if (packed) this.#spend(packed.count * packed.byteStride);
    const view = packed && this.#meshopt ? decodeMeshopt(this.#meshopt, bytes, packed, pointer) : { bytes };
    this.#views.set(index, view);
    return view;
  }

  /** A copy of the elements, without the gaps between them. Without a view they are zeros. */
  #read({ bufferView, byteOffset, componentType, type, count }: Elements, pointer: string) {
    const size = COMPONENTS[type] * ARRAYS[componentType].BYTES_PER_ELEMENT;
    const view = bufferView === undefined ? undefined : this.#view(bufferView, `${pointer}/bufferView`);
    const stride = (bufferView !== undefined && this.json.get("bufferViews", bufferView).byteStride) || size;
    if (stride < size) invalid(pointer, `its elements have ${size} bytes, and its view's stride is ${stride}`);
    const end = byteOffset + (count > 0 ? (count - 1) * stride + size : 0);
    if (view && end > view.bytes.length)
      invalid(pointer, `it ends at byte ${end} of a view that has ${view.bytes.length}`);
    this.#spend(count * size);
    const copy = new Uint8Array(count * size);
    if (view && stride === size) copy.set(view.bytes.subarray(byteOffset, end));
    else if (view) {
      for (let at = 0, from = byteOffset; at < copy.length; at += size, from += stride) {
        for (let i = 0; i < size; i++) copy[at + i] = view.bytes[from + i];
      }
    }
    return { values: new ARRAYS[componentType](copy.buffer), step: view?.stepIn?.(byteOffset, end) ?? 0 };
  }

  /** The rising indices of the elements that a sparse accessor replaces, and their values. */
  #sparse(index: number): { indices: Components; values: Components } | undefined {
    const { sparse, ...whole } = this.json.get("accessors", index);
    if (!sparse) return undefined;
    const [{ count }, pointer] = [sparse, `/accessors/${index}/sparse`];
    if (count > whole.count) invalid(`${pointer}/count`, `it is ${count}, and the accessor has ${whole.count}`);
    const { values: indices } = this.#read({ ...sparse.indices, count, type: "SCALAR" }, `${pointer}/indices`);
    if (indices.some((each, at) => each >= (indices[at + 1] ?? whole.count))) {
      invalid(`${pointer}/indices`, `they must rise, and stay below ${whole.count}`);
    }
    return { indices, values: this.#read({ ...whole, ...sparse.values, count }, `${pointer}/values`).values };
  }

  #array(index: number, shape: Shape, role: string): Components {
    const [entry, pointer, width] = [this.json.get("accessors", index), `/accessors/${index}`, COMPONENTS[shape]];
    if (entry.type !== shape) invalid(`${pointer}/type`, `expected ${shape} for ${role}, got ${entry.type}`);
    let decoded = this.#decoded.get(index);
    if (!decoded) {
      decoded = this.#read(entry, pointer);
      const { indices = [], values = [] } = this.#sparse(index) ?? {};
      for (let i = 0; i < values.length; i++)
        decoded.values[width * indices[Math.floor(i / width)] + (i % width)] = values[i];
      this.#decoded.set(index, decoded);
    }
    return decoded.values.length % width === 0
      ? decoded.values
      : invalid(pointer, `its data is not of the type ${shape}`);
  }

  /** The distance between neighbouring values that an accessor, once read, could have held. It is 0 for plain floats. */
  step(index: number): number {
    const { normalized, componentType } = this.json.get("accessors", index);
    const ofType = componentType === FLOAT ? 0 : 1 / ((normalized && ONE[componentType]) || 1);
    return Math.max(ofType, this.#decoded.get(index)?.step ?? 0);
  }

  /** Shared between callers: copy before changing it. */
  floats(index: number, shape: Shape, role: string): Float32Array {
    const array = this.#array(index, shape, role);
    const floats = this.#floats.get(index) ?? this.#toFloats(array, index, role);
    this.#floats.set(index, floats);
    return floats;
  }

  /** Its offsets, with the rising indices of their vertices if all the others are zero. */
  morphTarget(index: number): { vertices?: ArrayLike<number>; vectors: Float32Array } {
    const role = "a morph target";
    const { bufferView, type } = this.json.get("accessors", index);
    const sparse = bufferView === undefined && type === "VEC3" && this.#sparse(index);
    if (!sparse) return { vectors: this.floats(index, "VEC3", role) };
    return { vertices: sparse.indices, vectors: this.#toFloats(sparse.values, index, role) };
  }

  #toFloats(array: Components, index: number, role: string): Float32Array {
    const { normalized, componentType, type } = this.json.get("accessors", index);
    const one = normalized ? ONE[componentType] : undefined;
    const floats = array instanceof Float32Array ? array : new Float32Array(array);
    for (let i = 0; i < floats.length; i++) {
      if (one) floats[i] = Math.max(floats[i] / one, -1);
      if (Number.isFinite(floats[i])) continue;
      const message = `The glTF's accessor ${index}, ${role}, holds ${floats[i]} in element ${Math.floor(i / COMPONENTS[type])}.`;
      refuse("NON_FINITE", message, { pointer: `/accessors/${index}` });
    }
    return floats;
  }

  indices(index: number, shape: Shape, role: string): ArrayLike<number> {
    if (!UNSIGNED.includes(this.json.get("accessors", index).componentType)) {
      invalid(`/accessors/${index}/componentType`, `expected unsigned integers for ${role}`);
    }
    return this.#array(index, shape, role);
  }
}
