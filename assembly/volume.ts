import { addScaled, HEADER_BYTES, isFiniteVector, transform } from "./packed";
import { accumulate, agreeing, coordinate, finishQuad, row } from "./quads";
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
  let at: usize = 4 * load<u32>(offsets);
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
  return isFiniteVector(total);
}

export function volumeQuads(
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
    let px = zero;
    let py = zero;
    let pz = zero;
    let pw = zero;
    let qx = zero;
    let qy = zero;
    let qz = zero;
    let qw = zero;
    do {
      const entry = palette + HEADER_BYTES + ENTRY_BYTES * load<u32>(index);
      const signed = agreeing(v128.load(lane), entry + 64, qx, qy, qz, qw);
      qx = accumulate(out, qx, signed, v128.load32_splat(entry, 64));
      qy = accumulate(out, qy, signed, v128.load32_splat(entry, 68));
      qz = accumulate(out, qz, signed, v128.load32_splat(entry, 72));
      qw = accumulate(out, qw, signed, v128.load32_splat(entry, 76));
      px = accumulate(out, px, signed, row(entry, x, y, z));
      py = accumulate(out, py, signed, row(entry + 4, x, y, z));
      pz = accumulate(out, pz, signed, row(entry + 8, x, y, z));
      pw = accumulate(out, pw, signed, row(entry + 12, x, y, z));
      index += 4;
      lane += 16;
    } while (index < end);
    total = f32x4.add(total, finishQuad(out, palette, px, py, pz, pw, qx, qy, qz, qw));
  }
  return isFiniteVector(total);
}
