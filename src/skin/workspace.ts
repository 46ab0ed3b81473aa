// Memory that the SIMD kernels can reach.
//
// Every WebAssembly memory reserves gigabytes of address space, so meshes share one, a slab, until it is full. A slab
// never grows and is never reused: its views stay valid, and it is collected with the last mesh that has one.
import { KERNEL_BYTES } from "./kernels.generated.js";
import { type Kernel, type Kernels, type Method, PLAIN_KERNELS } from "./kernels.js";

const PAGE_BYTES = 1 << 16;
const SLAB_BYTES = 4 << 20;
/** Arrays start on cache lines, with room after each for the number that a kernel writes past its output. */
const padded = (length: number): number => 64 * Math.ceil((4 * length + 4) / 64);

interface Slab {
  readonly buffer: ArrayBuffer;
  readonly kernels: Kernels;
  used: number;
}

let compiled: WebAssembly.Module | undefined;
let open: Slab | undefined;

function bind(exports: WebAssembly.Exports, method: Method): Kernel {
  const kernel = exports[method] as (...addresses: number[]) => number;
  return (out, points, { offsets, indices, weights }, palette) =>
    kernel(
      out.byteOffset,
      points.byteOffset,
      points.length / 3,
      offsets.byteOffset,
      indices.byteOffset,
      weights.byteOffset,
      palette.byteOffset,
    ) !== 0;
}

/** Undefined where there is no WebAssembly, no SIMD, or no address space left. */
function simdSlab(bytes: number): Slab | undefined {
  try {
    compiled ??= new WebAssembly.Module(KERNEL_BYTES);
    const pages = Math.ceil(bytes / PAGE_BYTES);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
    const kernels = {
      linear: bind(exports, "linear"),
      volume: bind(exports, "volume"),
      volumeApart: bind(exports, "volumeApart"),
    };
    return { buffer: memory.buffer, kernels, used: 0 };
  } catch {
    return undefined;
  }
}

function slabWithRoom(bytes: number): Slab {
  if (open && open.used + bytes <= open.buffer.byteLength) return open;
  const size = Math.max(bytes, SLAB_BYTES);
  const slab = simdSlab(size) ?? { buffer: new ArrayBuffer(size), kernels: PLAIN_KERNELS, used: 0 };
  if (bytes < SLAB_BYTES) open = slab;
  return slab;
}

/** The arrays of one mesh, and the kernels that can work on them. */
export class Workspace {
  readonly points: Float32Array;
  readonly skinnedPoints: Float32Array;
  readonly normals: Float32Array;
  readonly skinnedNormals: Float32Array;
  readonly palette: Float32Array;
  readonly offsets: Uint32Array;
  readonly indices: Uint32Array;
  readonly weights: Float32Array;
  readonly #slab: Slab;

  constructor(sizes: { vertices: number; normals: number; influences: number; palette: number }) {
    const { vertices, normals, influences, palette } = sizes;
    const bytes = 2 * (padded(3 * vertices) + padded(3 * normals) + padded(influences));
    const slab = slabWithRoom(bytes + padded(vertices + 1) + padded(palette));
    const take = (length: number): [ArrayBuffer, number, number] => {
      slab.used += padded(length);
      return [slab.buffer, slab.used - padded(length), length];
    };
    this.#slab = slab;
    this.points = new Float32Array(...take(3 * vertices));
    this.skinnedPoints = new Float32Array(...take(3 * vertices));
    this.normals = new Float32Array(...take(3 * normals));
    this.skinnedNormals = new Float32Array(...take(3 * normals));
    this.palette = new Float32Array(...take(palette));
    this.offsets = new Uint32Array(...take(vertices + 1));
    this.indices = new Uint32Array(...take(influences));
    this.weights = new Float32Array(...take(influences));
  }

  get kernels(): Kernels {
    return this.#slab.kernels;
  }
}
