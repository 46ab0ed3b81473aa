import { addScaled, HEADER_BYTES, transform } from "./packed";
import { accumulate, inOrder, row, storePoints } from "./quads";

const ENTRY_BYTES: usize = 64;

export function linear(point: usize, index: usize, end: usize, weights: usize, palette: usize): v128 {
  const x = v128.load32_splat(point);
  const y = v128.load32_splat(point, 4);
  const z = v128.load32_splat(point, 8);
  let sum = f32x4.splat(0);
  for (; index < end; index += 4, weights += 4) {
    const entry = palette + HEADER_BYTES + ENTRY_BYTES * load<u32>(index);
    sum = addScaled(sum, v128.load32_splat(weights), transform(entry, x, y, z));
  }
  return sum;
}

export function linearQuads(
  out: usize,
  order: usize,
  quads: usize,
  count: u32,
  first: usize,
  end: usize,
  lanes: usize,
  palette: usize,
  scratch: usize,
): v128 {
  let total = f32x4.splat(0);
  for (const last = order + 16 * count; order < last; order += 16, quads += 48) {
    const x = v128.load(quads);
    const y = v128.load(quads, 16);
    const z = v128.load(quads, 32);
    // Starting the sums with the first influence, and not with zero, makes a frame 6% faster.
    let entry = palette + HEADER_BYTES + ENTRY_BYTES * load<u32>(first);
    let weight = v128.load(lanes);
    let sumX = inOrder(scratch, f32x4.mul(weight, row(entry, x, y, z)));
    let sumY = inOrder(scratch, f32x4.mul(weight, row(entry + 4, x, y, z)));
    let sumZ = f32x4.mul(weight, row(entry + 8, x, y, z));
    lanes += 16;
    for (let index = first + 4; index < end; index += 4, lanes += 16) {
      entry = palette + HEADER_BYTES + ENTRY_BYTES * load<u32>(index);
      weight = v128.load(lanes);
      sumX = accumulate(scratch, sumX, weight, row(entry, x, y, z));
      sumY = accumulate(scratch, sumY, weight, row(entry + 4, x, y, z));
      sumZ = addScaled(sumZ, weight, row(entry + 8, x, y, z));
    }
    total = f32x4.add(total, storePoints(out, order, sumX, sumY, sumZ));
  }
  return total;
}
