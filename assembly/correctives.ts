// The SIMD twins of src/assets/bake/skin-fit/residuals.ts and target-table.ts, which have the layouts.
import { get } from "./batches";

function storeInQuad(address: usize, vector: v128): void {
  v128.store32_lane(address, vector, 0);
  v128.store32_lane(address, vector, 1, 16);
  v128.store32_lane(address, vector, 2, 32);
}

export function skinFrame(
  skinned: usize,
  vertices: usize,
  offsets: usize,
  joints: usize,
  weights: usize,
  palette: usize,
  positions: usize,
  wanted: usize,
  count: u32,
): void {
  for (let index: u32 = 0; index < count; index++) {
    const vertex = get(vertices, index);
    let x = f32x4.splat(0);
    let y = x;
    let z = x;
    let origin = x;
    for (let i = get(offsets, vertex), end = get(offsets, vertex + 1); i < end; i++) {
      const matrix = palette + 64 * get(joints, i);
      const weight = v128.load32_splat(weights + 4 * i);
      x = f32x4.add(x, f32x4.mul(weight, v128.load(matrix)));
      y = f32x4.add(y, f32x4.mul(weight, v128.load(matrix, 16)));
      z = f32x4.add(z, f32x4.mul(weight, v128.load(matrix, 32)));
      origin = f32x4.add(origin, f32x4.mul(weight, v128.load(matrix, 48)));
    }
    const point = positions + 12 * vertex;
    let left = f32x4.sub(v128.load(wanted + 12 * vertex), origin);
    left = f32x4.sub(left, f32x4.mul(x, v128.load32_splat(point)));
    left = f32x4.sub(left, f32x4.mul(y, v128.load32_splat(point, 4)));
    left = f32x4.sub(left, f32x4.mul(z, v128.load32_splat(point, 8)));
    const out = skinned + 192 * (index >> 2) + 4 * (index & 3);
    storeInQuad(out, x);
    storeInQuad(out + 48, y);
    storeInQuad(out + 96, z);
    storeInQuad(out + 144, left);
  }
}

export function projectFrame(targets: usize, offsets: usize, keys: usize, quads: u32, count: u32): void {
  for (let quad: u32 = 0; quad < quads; quad++, offsets += 48) {
    const x = v128.load(offsets);
    const y = v128.load(offsets, 16);
    const z = v128.load(offsets, 32);
    for (let k: u32 = 0; k < count; k++, targets += 48) {
      const key = v128.load32_splat(keys + 4 * k);
      v128.store(targets, f32x4.add(v128.load(targets), f32x4.mul(key, x)));
      v128.store(targets, f32x4.add(v128.load(targets, 16), f32x4.mul(key, y)), 16);
      v128.store(targets, f32x4.add(v128.load(targets, 32), f32x4.mul(key, z)), 32);
    }
  }
}

/** One coordinate of a matrix times a vector. `row` is the address of that coordinate of the first axis. */
function along(row: usize, x: v128, y: v128, z: v128): v128 {
  const sum = f32x4.add(f32x4.mul(v128.load(row), x), f32x4.mul(v128.load(row, 48), y));
  return f32x4.add(sum, f32x4.mul(v128.load(row, 96), z));
}

function raise(worst: usize, x: v128, y: v128, z: v128): v128 {
  const squared = f32x4.add(f32x4.add(f32x4.mul(x, x), f32x4.mul(y, y)), f32x4.mul(z, z));
  v128.store(worst, f32x4.pmax(v128.load(worst), squared));
  return squared;
}

export function measureFrame(worst: usize, skinned: usize, targets: usize, keys: usize, quads: u32, count: u32): f32 {
  let most = f32x4.splat(0);
  for (let quad: u32 = 0; quad < quads; quad++, skinned += 192) {
    let dx = v128.load(skinned, 144);
    let dy = v128.load(skinned, 160);
    let dz = v128.load(skinned, 176);
    let squared = raise(worst, dx, dy, dz);
    worst += 16;
    for (let k: u32 = 0; k < count; k++, targets += 48, worst += 16) {
      const key = v128.load32_splat(keys + 4 * k);
      const x = f32x4.mul(key, v128.load(targets));
      const y = f32x4.mul(key, v128.load(targets, 16));
      const z = f32x4.mul(key, v128.load(targets, 32));
      dx = f32x4.sub(dx, along(skinned, x, y, z));
      dy = f32x4.sub(dy, along(skinned + 16, x, y, z));
      dz = f32x4.sub(dz, along(skinned + 32, x, y, z));
      squared = raise(worst, dx, dy, dz);
    }
    most = f32x4.pmax(most, squared);
  }
  const low = max(f32x4.extract_lane(most, 0), f32x4.extract_lane(most, 1));
  return max(low, max(f32x4.extract_lane(most, 2), f32x4.extract_lane(most, 3)));
}

function dot(row: usize, curve: usize, bytes: usize): f32 {
  let sum = f32x4.splat(0);
  for (let at: usize = 0; at < bytes; at += 16)
    sum = f32x4.add(sum, f32x4.mul(v128.load(row + at), v128.load(curve + at)));
  const low = f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1);
  return low + f32x4.extract_lane(sum, 2) + f32x4.extract_lane(sum, 3);
}

function addScaled(out: usize, values: usize, factor: f32, bytes: usize): void {
  const factors = f32x4.splat(factor);
  for (let at: usize = 0; at < bytes; at += 16)
    v128.store(out + at, f32x4.add(v128.load(out + at), f32x4.mul(factors, v128.load(values + at))));
}

/** One step of the power method: adds each of `count` vertices' three rows, times its share and its part along `curve`. */
export function sumAlong(out: usize, rows: usize, shares: usize, curve: usize, count: u32, bytes: usize): void {
  for (let row: u32 = 0; row < 3 * count; row++, rows += bytes) {
    const share = load<f32>(shares + 4 * (row / 3));
    if (share > 0) addScaled(out, rows, share * dot(rows, curve, bytes), bytes);
  }
}

/** Takes the part along `curve` out of each vertex's three rows, and writes the largest squared offset that is left. */
export function removeAlong(rows: usize, worst: usize, curve: usize, count: u32, bytes: usize, scratch: usize): void {
  for (let vertex: u32 = 0; vertex < count; vertex++, rows += 3 * bytes) {
    for (let row = rows; row < rows + 3 * bytes; row += bytes) addScaled(row, curve, -dot(row, curve, bytes), bytes);
    v128.store(scratch, f32x4.splat(0));
    for (let at = rows; at < rows + bytes; at += 16)
      raise(scratch, v128.load(at), v128.load(at + bytes), v128.load(at + 2 * bytes));
    const low = max(load<f32>(scratch), load<f32>(scratch, 4));
    store<f32>(worst + 4 * vertex, max(low, max(load<f32>(scratch, 8), load<f32>(scratch, 12))));
  }
}
