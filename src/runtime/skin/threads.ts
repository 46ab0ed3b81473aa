// Skins a large mesh on several threads, for a program that can start them and has cores to spare.
//
// The collector cannot weigh memory that threads share, so meshes do not live there. One arena holds copies of those
// that are in use, and is emptied when it is full. Their results lie outside it and stay valid, so they are read and
// compared where they are. The calling thread takes parts of each job too, so it never waits for a thread that has
// not started.
import { SHARED_KERNEL_BYTES } from "./kernels.generated.js";
import { PAGE_BYTES, padded, SCRATCH_BYTES, type Simd, type Slab } from "./slab.js";

/** The parts of the shared memory, in their order. Only the pages that are written take memory. */
const [ARENA_BYTES, RESULT_BYTES, COMPARING_BYTES] = [256 << 20, 128 << 20, 64 << 20];
/** The arena counts as full when it holds this many meshes of the newest one's size. */
const MOST_COPIES = 4;
const PARTS_A_THREAD = 4;

/** Places in the control block. The kernel's first arguments follow them. */
const [UNCLAIMED, UNFINISHED, PARTS, IS_FINITE, HAS_FAILED, JOB] = [0, 1, 2, 3, 4, 5];

/** The address of a Layout, the method, and the addresses of the output, the points and their quads. */
type KernelCall = readonly [layout: number, method: number, out: number, points: number, quads: number];
const JOB_SIZE = 5;

/** What a helping thread is started with. Index 0 is the calling thread's. */
export interface ThreadSetup {
  readonly module: WebAssembly.Module;
  readonly memory: WebAssembly.Memory;
  readonly control: Int32Array;
  readonly index: number;
}

const kernelsOf = ({ module, memory }: Omit<ThreadSetup, "index">): Simd =>
  new WebAssembly.Instance(module, { env: { memory } }).exports as Simd;

/** Returns a function that skins parts of the current job until none is left to claim. */
function partTaker({ skin }: Simd, control: Int32Array, index: number): () => void {
  return () => {
    for (let left = Atomics.load(control, UNCLAIMED); left > 0; left = Atomics.load(control, UNCLAIMED)) {
      if (Atomics.compareExchange(control, UNCLAIMED, left, left - 1) !== left) continue;
      // The job cannot change while one of its parts is unfinished.
      try {
        const finite = skin(...control.subarray(JOB), left - 1, control[PARTS], index * SCRATCH_BYTES);
        Atomics.and(control, IS_FINITE, finite);
      } catch {
        Atomics.store(control, HAS_FAILED, 1);
      }
      if (Atomics.sub(control, UNFINISHED, 1) === 1) Atomics.notify(control, UNFINISHED);
    }
  };
}

/** All that a helping thread does. */
export function helpToSkin(setup: ThreadSetup): never {
  const takeParts = partTaker(kernelsOf(setup), setup.control, setup.index);
  for (;;) {
    Atomics.wait(setup.control, UNCLAIMED, 0);
    takeParts();
  }
}

/** A workspace's arrays in the arena. */
export interface SharedCopy {
  /** What to add to an address in the workspace's slab. */
  readonly shift: number;
  isValid(): boolean;
}

const resultSlabs = new WeakMap<Float32Array | Uint32Array, Slab>();

/** If the array is a whole result of the threads, the slab that it lies in. All from `used` on is working memory. */
export const slabOfResult = (array: Float32Array | Uint32Array): Slab | undefined => resultSlabs.get(array);

class SkinThreads {
  /** Working memory that the comparing kernel can use beside the results. */
  readonly #slab: Slab;
  readonly #buffer: ArrayBuffer;
  readonly #control = new Int32Array(new SharedArrayBuffer(4 * (JOB + JOB_SIZE)));
  readonly #takeParts: () => void;
  readonly #start: number;
  #used: number;
  #resultsEnd = ARENA_BYTES;
  #timesEmptied = 0;

  constructor(count: number, startThread: (setup: ThreadSetup) => void) {
    const pages = (ARENA_BYTES + RESULT_BYTES + COMPARING_BYTES) / PAGE_BYTES;
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
    const setup = { module: new WebAssembly.Module(SHARED_KERNEL_BYTES), memory, control: this.#control };
    this.#buffer = memory.buffer;
    this.#control[PARTS] = PARTS_A_THREAD * count;
    this.#used = this.#start = count * SCRATCH_BYTES;
    const simd = kernelsOf(setup);
    this.#slab = { buffer: memory.buffer, simd, used: ARENA_BYTES + RESULT_BYTES };
    this.#takeParts = partTaker(simd, this.#control, 0);
    for (let index = 1; index < count; index++) startThread({ ...setup, index });
  }

  /** `bytes` hold `addresses` addresses at `layout`, which are moved too. Gives nothing if they can never fit. */
  copy(bytes: Uint8Array, layout: number, addresses: number): SharedCopy | undefined {
    // Two meshes are compared in turn, and must not push each other out.
    if (this.#start + 2 * bytes.length > ARENA_BYTES) return undefined;
    if (this.#used + bytes.length > Math.min(ARENA_BYTES, this.#start + MOST_COPIES * bytes.length)) {
      this.#used = this.#start;
      this.#timesEmptied++;
    }
    const shift = this.#used - bytes.byteOffset;
    new Uint8Array(this.#buffer).set(bytes, this.#used);
    this.#used += bytes.length;
    const moved = new Uint32Array(this.#buffer, layout + shift, addresses);
    moved.set(moved.map((address) => address + shift));
    const timesEmptied = this.#timesEmptied;
    return { shift, isValid: () => timesEmptied === this.#timesEmptied };
  }

  /** An array that the threads can skin into, with room after it for three more points. Gives nothing if none is left. */
  createResult(length: number): Float32Array | undefined {
    const start = this.#resultsEnd;
    if (start + padded(length + 9) > ARENA_BYTES + RESULT_BYTES) return undefined;
    this.#resultsEnd += padded(length + 9);
    const result = new Float32Array(this.#buffer, start, length);
    resultSlabs.set(result, this.#slab);
    return result;
  }

  /** Runs a job on the copy, with the workspace's `palette`, and fills `result`. True only if all is finite. */
  skin({ shift }: SharedCopy, job: KernelCall, palette: Float32Array, result: Float32Array): boolean {
    const control = this.#control;
    const [layout, method, , points, quads] = job;
    new Float32Array(this.#buffer, palette.byteOffset + shift).set(palette);
    control.set([layout + shift, method, result.byteOffset, points + shift, quads + shift], JOB);
    Atomics.store(control, IS_FINITE, 1);
    Atomics.store(control, UNFINISHED, control[PARTS]);
    Atomics.store(control, UNCLAIMED, control[PARTS]);
    Atomics.notify(control, UNCLAIMED);
    this.#takeParts();
    for (let left = Atomics.load(control, UNFINISHED); left > 0; left = Atomics.load(control, UNFINISHED)) {
      Atomics.wait(control, UNFINISHED, left);
    }
    if (control[HAS_FAILED]) throw new Error("A skinning kernel failed on one of its threads.");
    return control[IS_FINITE] === 1;
  }
}

let create: (() => SkinThreads) | undefined;
let threads: SkinThreads | undefined;

/** Lets large meshes be skinned by `count` threads, this one included. None starts until a mesh needs it. */
export function allowSkinThreads(count: number, startThread: (setup: ThreadSetup) => void): void {
  if (count > 1 && !threads) create = () => new SkinThreads(count, startThread);
}

export function skinThreads(): SkinThreads | undefined {
  try {
    threads ??= create?.();
  } catch {
    // There is no address space left, so this thread does the work alone.
    create = undefined;
  }
  return threads;
}
