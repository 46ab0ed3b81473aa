// Memory that the SIMD kernels can reach.
//
// Every WebAssembly memory reserves gigabytes of address space, so meshes share one, a slab, until it is full. A slab
// never grows and is never reused: its views stay valid, and it is collected with the last mesh that has one.
import { KERNEL_BYTES } from "./kernels.generated.js";
import { METHODS, type Method, type PackedInfluences, PLAIN_KERNELS } from "./kernels.js";

const PAGE_BYTES = 1 << 16;
const SLAB_BYTES = 4 << 20;
/** Arrays start on cache lines, with room after each for the number that a kernel writes past its output. */
const padded = (length: number): number => 64 * Math.ceil((4 * length + 4) / 64);

/** The exports of assembly/index.ts. */
type Simd = Record<"findRuns" | "skin", (...countsAndAddresses: number[]) => number>;

interface Slab {
  readonly buffer: ArrayBuffer;
  readonly simd?: Simd;
  used: number;
}

let compiled: WebAssembly.Module | undefined;
let open: Slab | undefined;

function createSlab(bytes: number): Slab {
  try {
    compiled ??= new WebAssembly.Module(KERNEL_BYTES);
    const pages = Math.ceil(bytes / PAGE_BYTES);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
    return { buffer: memory.buffer, simd: exports as Simd, used: 0 };
  } catch {
    // There is no WebAssembly, no SIMD, or no address space left.
    return { buffer: new ArrayBuffer(bytes), used: 0 };
  }
}

function slabWithRoom(bytes: number): Slab {
  if (open && open.used + bytes <= open.buffer.byteLength) return open;
  if (bytes >= SLAB_BYTES) return createSlab(bytes);
  open = createSlab(SLAB_BYTES);
  return open;
}

/** The arrays of one mesh, and the kernels that work on them. */
export class Workspace implements PackedInfluences {
  readonly points: Float32Array;
  readonly skinnedPoints: Float32Array;
  readonly normals: Float32Array;
  readonly skinnedNormals: Float32Array;
  readonly palette: Float32Array;
  readonly offsets: Uint32Array;
  readonly indices: Uint32Array;
  readonly weights: Float32Array;
  /** The addresses of two arrays that only the SIMD kernels use. */
  readonly #runs: number;
  readonly #lanes: number;
  readonly #simd: Simd | undefined;

  constructor(sizes: { vertices: number; normals: number; influences: number; palette: number }) {
    const { vertices, normals, influences, palette } = sizes;
    // A run of quads has four vertices or more, and takes two numbers.
    const runs = (vertices >> 1) + 2;
    const forVertices = 2 * (padded(3 * vertices) + padded(3 * normals)) + padded(vertices + 1) + padded(runs);
    const slab = slabWithRoom(forVertices + 3 * padded(influences) + padded(palette));
    const take = (length: number): number => {
      slab.used += padded(length);
      return slab.used - padded(length);
    };
    const floats = (length: number): Float32Array => new Float32Array(slab.buffer, take(length), length);
    this.points = floats(3 * vertices);
    this.skinnedPoints = floats(3 * vertices);
    this.normals = floats(3 * normals);
    this.skinnedNormals = floats(3 * normals);
    this.palette = floats(palette);
    this.weights = floats(influences);
    this.indices = new Uint32Array(slab.buffer, take(influences), influences);
    this.offsets = new Uint32Array(slab.buffer, take(vertices + 1), vertices + 1);
    this.#runs = take(runs);
    this.#lanes = take(influences);
    this.#simd = slab.simd;
  }

  get hasSimd(): boolean {
    return this.#simd !== undefined;
  }

  setInfluences(from: PackedInfluences): void {
    const { offsets, indices, weights } = this;
    offsets.set(from.offsets);
    indices.set(from.indices);
    weights.set(from.weights);
    const count = offsets.length - 1;
    this.#simd?.findRuns(count, offsets.byteOffset, indices.byteOffset, weights.byteOffset, this.#runs, this.#lanes);
  }

  /** `out` and `points` are two of this workspace's arrays. Returns true only if every number is finite. */
  skin(method: Method, out: Float32Array, points: Float32Array): boolean {
    if (!this.#simd) return PLAIN_KERNELS[method](out, points, this, this.palette);
    const finite = this.#simd.skin(
      METHODS.indexOf(method),
      out.byteOffset,
      points.byteOffset,
      points.length / 3,
      this.offsets.byteOffset,
      this.indices.byteOffset,
      this.weights.byteOffset,
      this.palette.byteOffset,
      this.#runs,
      this.#lanes,
    );
    return finite !== 0;
  }
}
