import { addScaled, HEADER_BYTES, isFiniteVector, transform } from "./packed";
import { accumulate, coordinate, row, storePoints } from "./quads";

const ENTRY_BYTES: usize = 64;

export function linear(
  out: usize,
  points: usize,
  count: u32,
  offsets: usize,
  indices: usize,
  weights: usize,
  palette: usize,
): bool {
  const entries = palette + HEADER_BYTES;
  let at: usize = 4 * load<u32>(offsets);
  let total = f32x4.splat(0);
  for (const last = offsets + 4 * count; offsets < last; offsets += 4, points += 12, out += 12) {
    const x = v128.load32_splat(points);
    const y = v128.load32_splat(points, 4);
    const z = v128.load32_splat(points, 8);
    const end: usize = 4 * load<u32>(offsets, 4);
    let sum = f32x4.splat(0);
    do {
      const entry = entries + ENTRY_BYTES * load<u32>(indices + at);
      sum = addScaled(sum, v128.load32_splat(weights + at), transform(entry, x, y, z));
      at += 4;
    } while (at < end);
    v128.store(out, sum);
    total = f32x4.add(total, sum);
  }
  return isFiniteVector(total);
}

export function linearQuads(
  out: usize,
  points: usize,
  count: u32,
  offsets: usize,
  indices: usize,
  lanes: usize,
  palette: usize,
): bool {
  const zero = f32x4.splat(0);
  let total = zero;
  const first = indices + 4 * load<u32>(offsets);
  const end = indices + 4 * load<u32>(offsets, 4);
  let lane = lanes + 4 * load<u32>(offsets);
  for (const last = out + 12 * count; out < last; out += 48, points += 48) {
    const x = coordinate(points);
    const y = coordinate(points + 4);
    const z = coordinate(points + 8);
    let index = first;
    let sumX = zero;
    let sumY = zero;
    let sumZ = zero;
    do {
      const entry = palette + HEADER_BYTES + ENTRY_BYTES * load<u32>(index);
      const weight = v128.load(lane);
      sumX = accumulate(out, sumX, weight, row(entry, x, y, z));
      sumY = accumulate(out, sumY, weight, row(entry + 4, x, y, z));
      sumZ = accumulate(out, sumZ, weight, row(entry + 8, x, y, z));
      index += 4;
      lane += 16;
    } while (index < end);
    total = f32x4.add(total, storePoints(out, sumX, sumY, sumZ));
  }
  return isFiniteVector(total);
}
