import { addScaled, HEADER_BYTES, isFiniteVector, transform } from "./packed";
import { accumulate, agreeing, coordinate, finishQuad, products, row } from "./quads";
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
  let at: usize = 4 * load<u32>(offsets);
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
  return isFiniteVector(total);
}

export function volumeApartQuads(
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
    let sx = zero;
    let sy = zero;
    let sz = zero;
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
      const weight = v128.load(lane);
      const signed = agreeing(weight, entry + 64, qx, qy, qz, qw);
      qx = accumulate(out, qx, signed, v128.load32_splat(entry, 64));
      qy = accumulate(out, qy, signed, v128.load32_splat(entry, 68));
      qz = accumulate(out, qz, signed, v128.load32_splat(entry, 72));
      qw = accumulate(out, qw, signed, v128.load32_splat(entry, 76));
      px = accumulate(out, px, signed, v128.load32_splat(entry, 80));
      py = accumulate(out, py, signed, v128.load32_splat(entry, 84));
      pz = accumulate(out, pz, signed, v128.load32_splat(entry, 88));
      pw = accumulate(out, pw, signed, v128.load32_splat(entry, 92));
      sx = accumulate(out, sx, weight, row(entry, x, y, z));
      sy = accumulate(out, sy, weight, row(entry + 4, x, y, z));
      sz = accumulate(out, sz, weight, row(entry + 8, x, y, z));
      index += 4;
      lane += 16;
    } while (index < end);
    px = f32x4.add(px, f32x4.sub(products(qw, sx, qy, sz), f32x4.mul(qz, sy)));
    py = f32x4.add(py, f32x4.sub(products(qw, sy, qz, sx), f32x4.mul(qx, sz)));
    pz = f32x4.add(pz, f32x4.sub(products(qw, sz, qx, sy), f32x4.mul(qy, sx)));
    pw = f32x4.sub(pw, addScaled(products(qx, sx, qy, sy), qz, sz));
    total = f32x4.add(total, finishQuad(out, palette, px, py, pz, pw, qx, qy, qz, qw));
  }
  return isFiniteVector(total);
}
