import { METHODS, type Method, type PackedInfluences } from "./kernels.js";
import { padded, type Simd, slabWithRoom } from "./slab.js";
import { type SharedCopy, skinThreads } from "./threads.js";

/** A mesh's points or its normals, as flat x, y, z lists. */
export interface Vectors {
  readonly given: Float32Array;
  /** The last result: `own`, or `shared` if several threads made it. */
  skinned: Float32Array;
  readonly own: Float32Array;
  shared?: Float32Array;
  /** The address of a copy of `given` in the order of the SIMD kernels. */
  readonly quads: number;
}

/** How many numbers the Layout of assembly/batches.ts has, and how many of the first are addresses. */
const LAYOUT_SIZE = 10;
const LAYOUT_ADDRESSES = 7;

/** Waking threads, and copying a mesh to them, pay only for a large mesh that is skinned again and again. */
const FEWEST_SHARED_INFLUENCES = 250_000;
const RUNS_BEFORE_SHARING = 32;

/** The arrays of one mesh, and the kernels that work on them. */
export class Workspace implements PackedInfluences {
  readonly points: Vectors;
  readonly normals: Vectors;
  readonly palette: Float32Array;
  readonly offsets: Uint32Array;
  readonly indices: Uint32Array;
  readonly weights: Float32Array;
  /** All its arrays. */
  readonly #bytes: Uint8Array;
  /** How many times they have been skinned since the points or influences changed. */
  #runs = 0;
  #copy: SharedCopy | undefined;
  /** The address of the Layout. */
  readonly #layout: number;
  readonly #simd: Simd;

  constructor(
    private readonly method: Method,
    sizes: { vertices: number; normals: number; influences: number; palette: number },
  ) {
    const { vertices, normals, influences, palette } = sizes;
    // A batch has three vertices or more, and takes three numbers.
    const batches = vertices;
    // Padding the last quad of each adds a third at most.
    const inQuads = (length: number): number => Math.ceil((4 * length) / 3);
    const lengths = [
      [3 * vertices, 3 * vertices, inQuads(3 * vertices), 3 * normals, 3 * normals, inQuads(3 * normals)],
      [palette, influences, influences, vertices + 1, LAYOUT_SIZE, batches, inQuads(vertices), inQuads(influences)],
    ];
    const bytes = lengths.flat().reduce((sum, length) => sum + padded(length), 0);
    const slab = slabWithRoom(bytes);
    this.#bytes = new Uint8Array(slab.buffer, slab.used, bytes);
    const take = (length: number): number => {
      slab.used += padded(length);
      return slab.used - padded(length);
    };
    const floats = (length: number): Float32Array => new Float32Array(slab.buffer, take(length), length);
    const integers = (length: number): Uint32Array => new Uint32Array(slab.buffer, take(length), length);
    const vectors = (length: number): Vectors => {
      const [given, own] = [floats(length), floats(length)];
      return { given, skinned: own, own, shared: undefined, quads: take(inQuads(length)) };
    };
    this.points = vectors(3 * vertices);
    this.normals = vectors(3 * normals);
    this.palette = floats(palette);
    this.weights = floats(influences);
    this.indices = integers(influences);
    this.offsets = integers(vertices + 1);
    const layout = integers(LAYOUT_SIZE);
    const addresses = [this.offsets, this.indices, this.weights, this.palette].map((array) => array.byteOffset);
    layout.set([...addresses, take(batches), take(inQuads(vertices)), take(inQuads(influences)), vertices]);
    this.#layout = layout.byteOffset;
    this.#simd = slab.simd;
  }

  /** The points and normals must be set again afterwards. */
  setInfluences(from: PackedInfluences): void {
    this.offsets.set(from.offsets);
    this.indices.set(from.indices);
    this.weights.set(from.weights);
    // With Preserve Volume their order decides the signs of the rotations.
    if (this.method === "linear") this.#simd.sortInfluences(this.#layout);
    this.#simd.findBatches(this.#layout, this.points.quads, this.points.own.byteOffset);
  }

  set({ given, quads }: Vectors, values: ArrayLike<number>): void {
    this.#forgetRuns();
    given.set(values);
    this.#simd.gatherQuads(this.#layout, quads, given.byteOffset);
  }

  #forgetRuns(): void {
    this.#runs = 0;
    this.#copy = undefined;
  }

  /** Sets `skinned`. Returns true only if every number is finite. */
  skin(vectors: Vectors): boolean {
    const { method } = this;
    const { given, own, quads } = vectors;
    vectors.skinned = own;
    const job = [this.#layout, METHODS.indexOf(method), own.byteOffset, given.byteOffset, quads] as const;
    // A mesh that has been pushed out of the arena must earn its place again, or several could take turns for ever.
    if (this.#copy && !this.#copy.isValid()) this.#forgetRuns();
    const isWorthSharing = this.indices.length >= FEWEST_SHARED_INFLUENCES && ++this.#runs > RUNS_BEFORE_SHARING;
    const threads = isWorthSharing ? skinThreads() : undefined;
    if (threads) this.#copy ??= threads.copy(this.#bytes, this.#layout, LAYOUT_ADDRESSES);
    if (threads && this.#copy) vectors.shared ??= threads.createResult(own.length);
    if (!threads || !this.#copy || !vectors.shared) return this.#simd.skin(...job, 0, 1, 0) !== 0;
    vectors.skinned = vectors.shared;
    return threads.skin(this.#copy, job, this.palette, vectors.shared);
  }
}
