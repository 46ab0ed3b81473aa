import type { GLTF } from "@gltf-transform/core";
import { refuse } from "../../../../core/issues/refusal.js";
import { ByteWriter } from "../../../document/encode/byte-writer.js";

type Components = Float32Array | Int16Array | Uint8Array | Uint16Array | Uint32Array;
export type Width = 1 | 2 | 3 | 4 | 16;

const TYPES = { 1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4" } as const;
const TARGETS = { vertices: 34962, indices: 34963 } as const;

function componentType(values: Components): GLTF.AccessorComponentType {
  if (values instanceof Float32Array) return 5126;
  if (values instanceof Int16Array) return 5122;
  return values instanceof Uint8Array ? 5121 : values instanceof Uint16Array ? 5123 : 5125;
}

function rangeOf(values: Components, width: Width): Pick<GLTF.IAccessor, "min" | "max"> {
  const [min, max]: number[][] = [[], []];
  for (let component = 0; component < width; component++) {
    let least = Infinity;
    let most = -Infinity;
    for (let i = component; i < values.length; i += width) {
      if (values[i] < least) least = values[i];
      if (values[i] > most) most = values[i];
    }
    min.push(least);
    max.push(most);
  }
  return { min, max };
}

const bytesOf = (values: Components): Uint8Array => new Uint8Array(values.buffer, values.byteOffset, values.byteLength);

/** FNV-1a, over the numbers scaled so that close ones differ. */
function hashOf(values: Components): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < values.length; i++) hash = Math.imul(hash ^ (values[i] * 2 ** 24), 0x01000193);
  return hash;
}

const isSame = (a: Components, b: Components): boolean =>
  a === b || (a.length === b.length && a.every((value, i) => value === b[i]));

function isAllFinite(values: Components): boolean {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return Number.isFinite(sum);
}

interface AccessorTraits {
  readonly normalized?: boolean;
  /** glTF wants the range of positions and of key times. */
  readonly withRange?: boolean;
}

/** Gathers a file's accessors, and the one buffer behind them. */
export class AccessorWriter {
  readonly accessors: GLTF.IAccessor[] = [];
  readonly bufferViews: GLTF.IBufferView[] = [];
  readonly buffer = new ByteWriter();
  readonly #keysByContent = new Map<string, { values: Components; index: number }>();
  #keysView: number | undefined;

  constructor(private readonly mostBytes: number) {}

  /** In a buffer view of its own. */
  add(values: Components, width: Width, use?: keyof typeof TARGETS, traits: AccessorTraits = {}): number {
    return this.#accessor(values, width, traits, { bufferView: this.addView(values, use) });
  }

  /** A morph target's offsets, stored sparsely if that is smaller. */
  addOffsets(offsets: Float32Array): number {
    const moved: number[] = [];
    for (let at = 0; at < offsets.length; at += 3)
      if (offsets[at] || offsets[at + 1] || offsets[at + 2]) moved.push(at / 3);
    const Indices = offsets.length / 3 <= 2 ** 16 ? Uint16Array : Uint32Array;
    if ((12 + Indices.BYTES_PER_ELEMENT) * moved.length >= offsets.byteLength)
      return this.add(offsets, 3, "vertices", { withRange: true });
    // Some readers cannot take an accessor with no data at all.
    const indices = new Indices(moved.length > 0 ? moved : [0]);
    const values = new Float32Array(3 * indices.length).map(
      (_, i) => offsets[3 * indices[Math.floor(i / 3)] + (i % 3)],
    );
    const sparse = {
      count: indices.length,
      indices: { bufferView: this.addView(indices), componentType: componentType(indices) },
      values: { bufferView: this.addView(values) },
    };
    return this.#accessor(offsets, 3, { withRange: true }, { sparse });
  }

  /** Times or values of a track. They share one buffer view, and equal ones are stored once. Add these last. */
  addKeys(values: Components, width: Width, traits: AccessorTraits): number {
    const content = `${width} ${traits.normalized} ${traits.withRange} ${hashOf(values)}`;
    const known = this.#keysByContent.get(content);
    if (known && isSame(known.values, values)) return known.index;
    this.#keysView ??= this.addView(new Uint8Array());
    const view = this.bufferViews[this.#keysView];
    const index = this.#accessor(values, width, traits, { bufferView: this.#keysView, byteOffset: view.byteLength });
    view.byteLength += this.#store(values);
    this.#keysByContent.set(content, { values, index });
    return index;
  }

  #accessor(values: Components, width: Width, traits: AccessorTraits, storage: Partial<GLTF.IAccessor>): number {
    if (!isAllFinite(values)) refuse("NON_FINITE", "The export would hold a number that is beyond float32.");
    const accessor: GLTF.IAccessor = {
      ...storage,
      componentType: componentType(values),
      type: TYPES[width],
      count: values.length / width,
      ...(traits.normalized && { normalized: true }),
      ...(traits.withRange && rangeOf(values, width)),
    };
    return this.accessors.push(accessor) - 1;
  }

  addView(values: Components, use?: keyof typeof TARGETS): number {
    const view = {
      buffer: 0,
      byteOffset: this.buffer.length,
      byteLength: values.byteLength,
      target: use && TARGETS[use],
    };
    this.#store(values);
    return this.bufferViews.push(view) - 1;
  }

  /** Pads to four bytes, and gives the padded length. */
  #store(values: Components): number {
    const padding = -values.byteLength & 3;
    if (this.buffer.length + values.byteLength > this.mostBytes) {
      refuse("LIMIT_EXCEEDED", `The GLB would be over the limit of ${this.mostBytes} bytes.`);
    }
    this.buffer.append(bytesOf(values));
    for (let i = 0; i < padding; i++) this.buffer.byte(0);
    return values.byteLength + padding;
  }
}
