// Arithmetic on quads: each vector holds one coordinate of four vertices.
import { addScaled } from "./packed";

/** One coordinate of the four flat x, y, z points that start at `at`. */
export function coordinate(at: usize): v128 {
  return v128.shuffle<f32>(v128.load(at), v128.load(at, 24), 0, 3, 4, 7);
}

/** The row that starts at `at` of a matrix, times the points. */
export function row(at: usize, x: v128, y: v128, z: v128): v128 {
  return f32x4.add(
    addScaled(f32x4.mul(v128.load32_splat(at), x), v128.load32_splat(at, 16), y),
    addScaled(v128.load32_splat(at, 48), v128.load32_splat(at, 32), z),
  );
}

/**
 * `sum + weight × value`. V8 would issue all of a loop's loads first, and run out of registers. It moves none past a
 * store, so the sum is also written to `out`, which the quad's points overwrite later.
 */
export function accumulate(out: usize, sum: v128, weight: v128, value: v128): v128 {
  const next = addScaled(sum, weight, value);
  v128.store(out, next);
  return next;
}

/** Stores four flat x, y, z points, and gives the sum of their coordinates. */
export function storePoints(out: usize, x: v128, y: v128, z: v128): v128 {
  const low = v128.shuffle<f32>(x, y, 0, 4, 1, 5);
  const high = v128.shuffle<f32>(x, y, 2, 6, 3, 7);
  v128.store(out, v128.shuffle<f32>(low, z, 0, 1, 4, 4));
  v128.store(out, v128.shuffle<f32>(low, z, 2, 3, 5, 5), 12);
  v128.store(out, v128.shuffle<f32>(high, z, 0, 1, 6, 6), 24);
  v128.store(out, v128.shuffle<f32>(high, z, 2, 3, 7, 7), 36);
  return f32x4.add(f32x4.add(x, y), z);
}

/** `a b + c d`. */
export function products(a: v128, b: v128, c: v128, d: v128): v128 {
  return f32x4.add(f32x4.mul(a, b), f32x4.mul(c, d));
}

/** The weights, negated where the quaternion at `at` opposes the sum. */
export function agreeing(weight: v128, at: usize, x: v128, y: v128, z: v128, w: v128): v128 {
  const dot = f32x4.add(
    products(x, v128.load32_splat(at), y, v128.load32_splat(at, 4)),
    products(z, v128.load32_splat(at, 8), w, v128.load32_splat(at, 12)),
  );
  const opposed = f32x4.lt(dot, f32x4.splat(0));
  // A branch, which is easy to predict, lets the sums go on without waiting for the test.
  if (!v128.any_true(opposed)) return weight;
  return v128.xor(weight, i32x4.shl(opposed, 31));
}

/** Stores the points `(p ⊗ q*) / |q|²` in the output's space, and gives the sum of their coordinates. */
export function finishQuad(
  out: usize,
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
  return storePoints(out, row(palette, x, y, z), row(palette + 4, x, y, z), row(palette + 8, x, y, z));
}
