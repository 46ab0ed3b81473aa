import { addScaled, HEADER_BYTES, isFinitePoint, transform } from "./packed";
import { finish, opposes, timesVector } from "./quaternions";

const ENTRY_BYTES: usize = 96;

export function volumeApart(
  out: usize,
  points: usize,
  count: u32,
  offsets: usize,
  indices: usize,
  weights: usize,
  palette: usize,
): bool {
  let at: usize = 0;
  let total = f32x4.splat(0);
  for (const last = offsets + 4 * count; offsets < last; offsets += 4, points += 12, out += 12) {
    const x = v128.load32_splat(points);
    const y = v128.load32_splat(points, 4);
    const z = v128.load32_splat(points, 8);
    let scaled = f32x4.splat(0);
    let dual = scaled;
    let q = scaled;
    for (const end: usize = 4 * load<u32>(offsets, 4); at < end; at += 4) {
      const entry = palette + HEADER_BYTES + ENTRY_BYTES * load<u32>(indices + at);
      const rotation = v128.load(entry, 64);
      let weight = v128.load32_splat(weights + at);
      scaled = addScaled(scaled, weight, transform(entry, x, y, z));
      if (opposes(q, rotation)) weight = f32x4.neg(weight);
      q = addScaled(q, weight, rotation);
      dual = addScaled(dual, weight, v128.load(entry, 80));
    }
    const point = finish(f32x4.add(timesVector(q, scaled), dual), q, palette);
    v128.store(out, point);
    total = f32x4.add(total, point);
  }
  return isFinitePoint(total);
}
