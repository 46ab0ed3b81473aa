// Reading the arrays that src/runtime/skin/kernels.ts describes. Addresses are in bytes.

/** A palette's entries follow the matrix to the output's space. */
export const HEADER_BYTES: usize = 64;

/** The matrix at `at` times the point (x, y, z, 1). Each coordinate fills all four lanes of its vector. */
export function transform(at: usize, x: v128, y: v128, z: v128): v128 {
  return f32x4.add(
    f32x4.add(f32x4.mul(v128.load(at), x), f32x4.mul(v128.load(at, 16), y)),
    f32x4.add(f32x4.mul(v128.load(at, 32), z), v128.load(at, 48)),
  );
}

/** `sum + weight × value`. */
export function addScaled(sum: v128, weight: v128, value: v128): v128 {
  return f32x4.add(sum, f32x4.mul(weight, value));
}

/** A sum is finite only if all its terms are. */
export function isFiniteVector(sum: v128): bool {
  return i32x4.all_true(f32x4.eq(f32x4.sub(sum, sum), f32x4.splat(0)));
}
