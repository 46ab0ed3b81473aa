// The skinning kernels. src/runtime/skin/kernels.ts has their layouts and formulas.
// biome-ignore lint/style/useImportType: AssemblyScript has no type-only imports.
import { get, Layout } from "./batches";
import { linear, linearQuads } from "./linear";
import { isFiniteVector } from "./packed";
import { prepareVolume, volume, volumeQuads } from "./volume";
import { prepareVolumeApart, volumeApart, volumeApartQuads } from "./volume-apart";

export { findBatches, gatherQuads, sortInfluences } from "./batches";
export { compare, countOver } from "./compare";
export { measureFrame, projectFrame, removeAlong, skinFrame, sumAlong } from "./correctives";

/** As METHODS lists them. */
const LINEAR: u32 = 0;
const VOLUME: u32 = 1;

/** Skins `count` of the vertices that `order` lists, one at a time, and gives the sum of the points. */
function skinSingly(mesh: Layout, method: u32, out: usize, points: usize, order: usize, count: u32): v128 {
  const palette = mesh.palette;
  let total = f32x4.splat(0);
  for (let i: u32 = 0; i < count; i++) {
    const vertex = get(order, i);
    const start = get(mesh.offsets, vertex);
    const first = mesh.indices + 4 * start;
    const end = mesh.indices + 4 * get(mesh.offsets, vertex + 1);
    const weights = mesh.weights + 4 * start;
    const point = points + 12 * vertex;
    let skinned: v128;
    if (method === LINEAR) skinned = linear(point, first, end, weights, palette);
    else if (method === VOLUME) skinned = volume(point, first, end, weights, palette);
    else skinned = volumeApart(point, first, end, weights, palette);
    v128.store64_lane(out + 12 * vertex, skinned, 0);
    v128.store32_lane(out + 12 * vertex, skinned, 2, 8);
    total = f32x4.add(total, skinned);
  }
  return total;
}

/** Where part `part` of `parts` starts in a list of `count`. */
function startOf(count: u32, part: u32, parts: u32): u32 {
  return u32((u64(count) * part) / parts);
}

/**
 * Skins one of `parts` equal parts of a mesh. `quads` is what `gatherQuads` made of `points`, and `scratch` is this
 * thread's working memory. Returns true only if every number is finite.
 */
export function skin(
  mesh: Layout,
  method: u32,
  out: usize,
  points: usize,
  quads: usize,
  part: u32,
  parts: u32,
  scratch: usize,
): bool {
  const palette = mesh.palette;
  const firstQuad = startOf(mesh.quadCount, part, parts);
  const endQuad = startOf(mesh.quadCount, part + 1, parts);
  let total = f32x4.splat(0);
  let batchLanes = mesh.lanes;
  for (let batch: u32 = 0, batchStart: u32 = 0; batchStart < endQuad; batch++) {
    const first = mesh.indices + 4 * get(mesh.batches, 3 * batch);
    const each = get(mesh.batches, 3 * batch + 1);
    const batchEnd = batchStart + get(mesh.batches, 3 * batch + 2);
    if (batchEnd > firstQuad) {
      const quad = max(batchStart, firstQuad);
      const count = min(batchEnd, endQuad) - quad;
      const end = first + 4 * each;
      const order = mesh.order + 16 * quad;
      const from = quads + 48 * quad;
      const lanes = batchLanes + 16 * each * (quad - batchStart);
      let sum: v128;
      if (method === LINEAR) sum = linearQuads(out, order, from, count, first, end, lanes, palette, scratch);
      else if (method === VOLUME && prepareVolume(first, end, palette, scratch)) {
        sum = volumeQuads(out, order, from, count, each, lanes, palette, scratch);
      } else if (method !== VOLUME && prepareVolumeApart(first, end, palette, scratch)) {
        sum = volumeApartQuads(out, order, from, count, each, lanes, palette, scratch);
      } else sum = skinSingly(mesh, method, out, points, order, 4 * count);
      total = f32x4.add(total, sum);
    }
    batchLanes += 16 * each * (batchEnd - batchStart);
    batchStart = batchEnd;
  }
  const firstSingle = startOf(mesh.singleCount, part, parts);
  const singles = startOf(mesh.singleCount, part + 1, parts) - firstSingle;
  const rest = skinSingly(mesh, method, out, points, mesh.order + 16 * mesh.quadCount + 4 * firstSingle, singles);
  return isFiniteVector(f32x4.add(total, rest));
}
