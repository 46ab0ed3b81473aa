import { addScaled, HEADER_BYTES, isFinitePoint, transform } from "./packed";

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
  let at: usize = 0;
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
  return isFinitePoint(total);
}
