// Distances between two lists of points, four pairs at a time. src/runtime/compare/point-kernel.ts calls it.
import { addScaled } from "./packed";
import { products } from "./quads";

/** Pair `i`'s point in a flat list. With no `indices`, it is point `i`. */
function pointOf(points: usize, indices: usize, i: u32): v128 {
  return v128.load(points + 12 * (indices ? load<u32>(indices + 4 * i) : i));
}

/** The row that starts at `at` of a matrix, times the vectors. */
function stretch(at: usize, x: v128, y: v128, z: v128): v128 {
  return addScaled(products(v128.load32_splat(at), x, v128.load32_splat(at, 16), y), v128.load32_splat(at, 32), z);
}

/**
 * Writes each pair's squared distance to `squares`, and returns the first pair that has the largest. A NaN counts as
 * larger than any number. `count` is a multiple of four. `matrix` stretches each difference, unless it is 0.
 */
export function compare(
  squares: usize,
  count: u32,
  actual: usize,
  actualIndices: usize,
  expected: usize,
  expectedIndices: usize,
  matrix: usize,
): u32 {
  let largest = i32x4.splat(0);
  for (let i: u32 = 0; i < count; i += 4) {
    const a = f32x4.sub(pointOf(actual, actualIndices, i), pointOf(expected, expectedIndices, i));
    const b = f32x4.sub(pointOf(actual, actualIndices, i + 1), pointOf(expected, expectedIndices, i + 1));
    const c = f32x4.sub(pointOf(actual, actualIndices, i + 2), pointOf(expected, expectedIndices, i + 2));
    const d = f32x4.sub(pointOf(actual, actualIndices, i + 3), pointOf(expected, expectedIndices, i + 3));
    const first = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
    const second = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
    let x = v128.shuffle<f64>(first, second, 0, 2);
    let y = v128.shuffle<f64>(first, second, 1, 3);
    let z = v128.shuffle<f64>(v128.shuffle<f32>(a, b, 2, 6, 3, 7), v128.shuffle<f32>(c, d, 2, 6, 3, 7), 0, 2);
    if (matrix) {
      const worldX = stretch(matrix, x, y, z);
      const worldY = stretch(matrix + 4, x, y, z);
      z = stretch(matrix + 8, x, y, z);
      x = worldX;
      y = worldY;
    }
    const square = addScaled(products(x, x, y, y), z, z);
    v128.store(squares + 4 * i, square);
    // As unsigned integers, the bits of floats that are not negative keep their order, and NaNs come last.
    largest = i32x4.max_u(largest, square);
  }
  largest = i32x4.max_u(largest, v128.shuffle<f32>(largest, largest, 1, 0, 3, 2));
  largest = i32x4.max_u(largest, v128.shuffle<f32>(largest, largest, 2, 3, 0, 1));
  let quad: u32 = 0;
  while (!v128.any_true(i32x4.eq(v128.load(squares + 4 * quad), largest))) quad += 4;
  return quad + ctz(i32x4.bitmask(i32x4.eq(v128.load(squares + 4 * quad), largest)));
}

/** How many of the `squares` are over `limit`. `count` is a multiple of four. */
export function countOver(squares: usize, count: u32, limit: f32): u32 {
  const limits = f32x4.splat(limit);
  let sums = i32x4.splat(0);
  // A lane that passes the test holds -1.
  for (let i: u32 = 0; i < count; i += 4) sums = i32x4.sub(sums, f32x4.gt(v128.load(squares + 4 * i), limits));
  sums = i32x4.add(sums, v128.shuffle<f32>(sums, sums, 1, 0, 3, 2));
  return i32x4.extract_lane(sums, 0) + i32x4.extract_lane(sums, 2);
}
