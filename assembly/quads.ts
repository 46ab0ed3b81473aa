// Arithmetic on quads: each vector holds one coordinate of four vertices.
import { addScaled } from "./packed";

/** The row that starts at `at` of a matrix, times the points. */
export function row(at: usize, x: v128, y: v128, z: v128): v128 {
  return f32x4.add(
    addScaled(f32x4.mul(v128.load32_splat(at), x), v128.load32_splat(at, 16), y),
    addScaled(v128.load32_splat(at, 48), v128.load32_splat(at, 32), z),
  );
}

/**
 * V8 would issue all of a loop's loads first, and run out of registers. It moves none past a store, so the value is
 * written to `scratch`, where nothing reads it.
 */
export function inOrder(scratch: usize, value: v128): v128 {
  v128.store(scratch, value);
  return value;
}

/** `sum + weight × value`, before any later load. */
export function accumulate(scratch: usize, sum: v128, weight: v128, value: v128): v128 {
  return inOrder(scratch, addScaled(sum, weight, value));
}

/** Stores the four vertices that `order` lists in a flat x, y, z list, and gives the sum of their coordinates. */
export function storePoints(out: usize, order: usize, x: v128, y: v128, z: v128): v128 {
  const low = v128.shuffle<f32>(x, y, 0, 4, 1, 5);
  const high = v128.shuffle<f32>(x, y, 2, 6, 3, 7);
  let point = out + 12 * load<u32>(order);
  v128.store64_lane(point, low, 0);
  v128.store32_lane(point, z, 0, 8);
  point = out + 12 * load<u32>(order, 4);
  v128.store64_lane(point, low, 1);
  v128.store32_lane(point, z, 1, 8);
  point = out + 12 * load<u32>(order, 8);
  v128.store64_lane(point, high, 0);
  v128.store32_lane(point, z, 2, 8);
  point = out + 12 * load<u32>(order, 12);
  v128.store64_lane(point, high, 1);
  v128.store32_lane(point, z, 3, 8);
  return f32x4.add(f32x4.add(x, y), z);
}

/** `a b + c d`. */
export function products(a: v128, b: v128, c: v128, d: v128): v128 {
  return f32x4.add(f32x4.mul(a, b), f32x4.mul(c, d));
}

/** As `row`, for a matrix whose numbers each fill a vector. */
export function spreadRow(at: usize, x: v128, y: v128, z: v128): v128 {
  return f32x4.add(
    products(v128.load(at), x, v128.load(at, 64), y),
    addScaled(v128.load(at, 192), v128.load(at, 128), z),
  );
}

/** Stores the points `(p ⊗ q*) / |q|²` in the output's space, and gives the sum of their coordinates. */
export function finishQuad(
  out: usize,
  order: usize,
  palette: usize,
  px: v128,
  py: v128,
  pz: v128,
  pw: v128,
  qx: v128,
  qy: v128,
  qz: v128,
  qw: v128,
): v128 {
  const factor = f32x4.div(f32x4.splat(1), f32x4.add(products(qx, qx, qy, qy), products(qz, qz, qw, qw)));
  const x = f32x4.mul(factor, f32x4.sub(products(px, qw, pz, qy), products(pw, qx, py, qz)));
  const y = f32x4.mul(factor, f32x4.sub(products(py, qw, px, qz), products(pw, qy, pz, qx)));
  const z = f32x4.mul(factor, f32x4.sub(products(pz, qw, py, qx), products(pw, qz, px, qy)));
  return storePoints(out, order, row(palette, x, y, z), row(palette + 4, x, y, z), row(palette + 8, x, y, z));
}
