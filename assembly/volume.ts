import { addScaled, HEADER_BYTES, isFinitePoint, transform } from "./packed";
import { finish, opposes } from "./quaternions";

const ENTRY_BYTES: usize = 80;

export function volume(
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
    // The first influence has nothing to agree with.
    let entry = entries + ENTRY_BYTES * load<u32>(indices + at);
    let weight = v128.load32_splat(weights + at);
    let p = f32x4.mul(weight, transform(entry, x, y, z));
    let q = f32x4.mul(weight, v128.load(entry, 64));
    for (at += 4; at < end; at += 4) {
      entry = entries + ENTRY_BYTES * load<u32>(indices + at);
      weight = v128.load32_splat(weights + at);
      const rotation = v128.load(entry, 64);
      if (opposes(q, rotation)) weight = f32x4.neg(weight);
      p = addScaled(p, weight, transform(entry, x, y, z));
      q = addScaled(q, weight, rotation);
    }
    const point = finish(p, q, palette);
    v128.store(out, point);
    total = f32x4.add(total, point);
  }
  return isFinitePoint(total);
}
