// Runs assembly/compare.ts. Each mesh has its own WebAssembly memory, so both lists are first copied into one, unless
// the skinning threads have left them in theirs.
import { mat4 } from "gl-matrix";
import { IDENTITY, type Mat4 } from "../../core/math/matrix.js";
import { createSlab, padded, type Slab } from "../skin/slab.js";
import { slabOfResult } from "../skin/threads.js";

/** Pair `i` is point `actual[i]` of one list and point `expected[i]` of the other. A missing side is point `i`. */
export interface PointPairs {
  readonly actual?: Uint32Array | undefined;
  readonly expected?: Uint32Array | undefined;
}

export interface PointsDifference {
  /** The largest distance, and the index into `actual` that has it. */
  distance: number;
  worst: number;
  /** How many are over the tolerance. */
  count: number;
}

/** The kernel takes address 0 to mean that there is no such array. */
const ABSENT = 0;
/** The kernel works on whole quads, so each array has room for three more points. */
const roomFor = (length: number): number => padded(length + 9);

/** It is held weakly, so that an idle worker does not keep the room that its largest mesh took. */
let scratch: WeakRef<Slab> | undefined;

function scratchOf(bytes: number, preferred: Slab | undefined): Slab {
  const kept = [preferred, scratch?.deref()].find((slab) => slab && slab.used + bytes <= slab.buffer.byteLength);
  if (kept) return kept;
  const slab = createSlab(2 ** Math.ceil(Math.log2(bytes)));
  scratch = new WeakRef(slab);
  return slab;
}

/** As `pointsDifference`. Gives nothing if float32 cannot hold the squared distances. */
export function compareInKernel(
  actual: Float32Array,
  expected: Float32Array,
  toWorld: Mat4,
  tolerance: number,
  pairs: PointPairs,
  each: Float64Array | undefined,
): PointsDifference | undefined {
  const count = pairs.expected?.length ?? expected.length / 3;
  const inQuads = 4 * Math.ceil(count / 4);
  const bytes = roomFor(actual.length) + roomFor(expected.length) + 3 * roomFor(count) + 256;
  const slab = scratchOf(bytes, slabOfResult(actual) ?? slabOfResult(expected));
  const { buffer, simd } = slab;

  let used = slab.used + roomFor(count);
  /** Copies `length` numbers in, then repeats the last `width` of them, so that the last pair fills its quad. */
  const load = (from: Float32Array | Uint32Array, length: number, width: number): number => {
    const isThere = slabOfResult(from) === slab && length === from.length;
    const List = from instanceof Float32Array ? Float32Array : Uint32Array;
    const to = new List(buffer, isThere ? from.byteOffset : used, length + 3 * width);
    if (!isThere) to.set(from.subarray(0, length));
    for (let at = length; at < to.length; at++) to[at] = to[at - width];
    used += roomFor(length);
    return to.byteOffset;
  };
  const loadSide = (points: Float32Array, indices: Uint32Array | undefined): number[] =>
    indices ? [load(points, points.length, 0), load(indices, count, 1)] : [load(points, 3 * count, 3), ABSENT];
  const squares = new Float32Array(buffer, slab.used, inQuads);
  const pair = simd.compare(
    squares.byteOffset,
    inQuads,
    ...loadSide(actual, pairs.actual),
    ...loadSide(expected, pairs.expected),
    mat4.exactEquals(toWorld, IDENTITY) ? ABSENT : load(Float32Array.from(toWorld), 16, 0),
  );
  if (!Number.isFinite(squares[pair])) return undefined;

  const distance = Math.sqrt(squares[pair]);
  if (each) for (let i = 0; i < count; i++) each[i] = Math.sqrt(squares[i]);
  squares.fill(0, count);
  // Rounding the limit to float32 must not leave out the pair that is over the tolerance.
  const over = distance > tolerance ? simd.countOver(squares.byteOffset, inQuads, tolerance ** 2) || 1 : 0;
  return { distance, worst: distance > 0 ? (pairs.actual?.[pair] ?? pair) : 0, count: over };
}
