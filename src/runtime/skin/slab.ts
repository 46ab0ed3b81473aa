// Memory that the SIMD kernels can reach.
//
// Every WebAssembly memory reserves gigabytes of address space, so meshes share one, a slab, until it is full. A slab
// never grows and is never reused: its views stay valid, and it is collected with the last mesh that has one.
import { refuse } from "../../core/issues/refusal.js";
import { KERNEL_BYTES } from "./kernels.generated.js";

export const PAGE_BYTES = 1 << 16;
const SLAB_BYTES = 4 << 20;
/** Arrays start on cache lines, with room after each for the number that a kernel reads past its last point. */
export const padded = (length: number): number => 64 * Math.ceil((4 * length + 4) / 64);

/** The kernels need this much working memory. A slab starts with it. */
export const SCRATCH_BYTES = 8192;

/** The exports of assembly/index.ts. */
export type Simd = Record<
  | "sortInfluences"
  | "findBatches"
  | "gatherQuads"
  | "skin"
  | "compare"
  | "countOver"
  | "skinFrame"
  | "projectFrame"
  | "measureFrame"
  | "sumAlong"
  | "removeAlong",
  (...countsAndAddresses: number[]) => number
>;

export interface Slab {
  readonly buffer: ArrayBuffer;
  readonly simd: Simd;
  used: number;
}

let compiled: WebAssembly.Module | undefined;
let open: Slab | undefined;

export function createSlab(room: number): Slab {
  const bytes = SCRATCH_BYTES + room;
  try {
    compiled ??= new WebAssembly.Module(KERNEL_BYTES);
    const pages = Math.ceil(bytes / PAGE_BYTES);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
    return { buffer: memory.buffer, simd: exports as Simd, used: SCRATCH_BYTES };
  } catch (error) {
    const needs = "Skinning needs WebAssembly with SIMD, and no limit on address space";
    return refuse("LIMIT_EXCEEDED", `${needs} (${(error as Error).message}).`);
  }
}

export function slabWithRoom(bytes: number): Slab {
  if (open && open.used + bytes <= open.buffer.byteLength) return open;
  if (bytes >= SLAB_BYTES) return createSlab(bytes);
  open = createSlab(SLAB_BYTES);
  return open;
}

/** Lists of zeros of these lengths, with the kernels that can reach them. */
export function floatsInSlab(lengths: readonly number[]): { simd: Simd; arrays: Float32Array[] } {
  const slab = slabWithRoom(lengths.reduce((sum, length) => sum + padded(length), 0));
  const arrays = lengths.map((length) => {
    slab.used += padded(length);
    return new Float32Array(slab.buffer, slab.used - padded(length), length);
  });
  return { simd: slab.simd, arrays };
}
