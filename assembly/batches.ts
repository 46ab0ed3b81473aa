// Sorts a mesh's vertices into batches that have the same deformers, wherever in the mesh they are.
// Four vertices of a batch, a quad, are skinned at once, one in each lane. Those left over are skinned singly.

/** The addresses of a workspace's arrays, as src/runtime/skin/workspace.ts lists them, and what `findBatches` counted. */
@unmanaged
export class Layout {
  offsets: usize;
  indices: usize;
  weights: usize;
  palette: usize;
  /** For each batch, where its deformers start in `indices`, how many there are, and how many quads it has. */
  batches: usize;
  /** The vertices of each quad in turn, then the single ones. */
  order: usize;
  /** Each quad's weights, ordered by influence rather than by vertex. */
  lanes: usize;
  vertexCount: u32;
  quadCount: u32;
  singleCount: u32;
}

/** Insertion sort is quadratic, and a vertex with more influences than this seldom has a twin. */
const MOST_SORTED: u32 = 16;
/** A vertex that finds no place in the hash table after so many tries is skinned singly. */
const MOST_PROBES: u32 = 16;

export function get(array: usize, index: u32): u32 {
  return load<u32>(array + 4 * index);
}

function set(array: usize, index: u32, value: u32): void {
  store<u32>(array + 4 * index, value);
}

/** Puts each vertex's influences in the order of their deformers, so that more vertices are alike. */
export function sortInfluences(mesh: Layout): void {
  const indices = mesh.indices;
  const weights = mesh.weights;
  for (let vertex: u32 = 0; vertex < mesh.vertexCount; vertex++) {
    const start = get(mesh.offsets, vertex);
    const end = get(mesh.offsets, vertex + 1);
    if (end - start > MOST_SORTED) continue;
    for (let next = start + 1; next < end; next++) {
      const index = get(indices, next);
      const weight = get(weights, next);
      let at = next;
      for (; at > start && get(indices, at - 1) > index; at--) {
        set(indices, at, get(indices, at - 1));
        set(weights, at, get(weights, at - 1));
      }
      set(indices, at, index);
      set(weights, at, weight);
    }
  }
}

function areAlike(offsets: usize, indices: usize, first: u32, second: u32): bool {
  const a = get(offsets, first);
  const b = get(offsets, second);
  const each = get(offsets, first + 1) - a;
  if (get(offsets, second + 1) - b !== each) return false;
  for (let i: u32 = 0; i < each; i++) if (get(indices, a + i) !== get(indices, b + i)) return false;
  return true;
}

/** The first vertex that is like this one. The table has 2 ** `bits` places, each 0 or a vertex plus 1. */
function firstAlike(offsets: usize, indices: usize, vertex: u32, table: usize, bits: u32): u32 {
  let hash: u32 = 0;
  for (let i = get(offsets, vertex); i < get(offsets, vertex + 1); i++) {
    hash = (rotl(hash, 13) + get(indices, i) + 1) * 0x9e3779b1;
  }
  for (let probe: u32 = 0; probe < MOST_PROBES; probe++) {
    const place = ((hash >> (32 - bits)) + probe) & ((1 << bits) - 1);
    const known = get(table, place);
    if (known === 0) {
      set(table, place, vertex + 1);
      break;
    }
    if (areAlike(offsets, indices, known - 1, vertex)) return known - 1;
  }
  return vertex;
}

function transposeWeights(mesh: Layout): void {
  let lanes = mesh.lanes;
  for (let quad: u32 = 0; quad < mesh.quadCount; quad++) {
    const first = get(mesh.order, 4 * quad);
    const each = get(mesh.offsets, first + 1) - get(mesh.offsets, first);
    for (let lane: u32 = 0; lane < 4; lane++) {
      const weights = mesh.weights + 4 * get(mesh.offsets, get(mesh.order, 4 * quad + lane));
      for (let i: u32 = 0; i < each; i++) set(lanes, 4 * i + lane, get(weights, i));
    }
    lanes += 16 * each;
  }
}

/** A single vertex costs more than its share of a quad, so a last quad may be padded. That adds a third at most. */
function quadsFor(size: u32): u32 {
  return (size > 8 || size % 4 === 3 ? size + 3 : size) / 4;
}

/** Fills `batches`, `order` and `lanes`. `table` and `scratch` are working memory, each of three numbers a vertex. */
export function findBatches(mesh: Layout, table: usize, scratch: usize): void {
  const count = mesh.vertexCount;
  if (count === 0) return;
  const offsets = mesh.offsets;
  const indices = mesh.indices;
  // A batch goes by its first vertex. `sizes` and `places` are indexed by that.
  const batchOf = scratch;
  const sizes = scratch + 4 * count;
  const places = scratch + 8 * count;
  const bits: u32 = 31 - clz(3 * count);
  memory.fill(table, 0, 4 << bits);
  memory.fill(sizes, 0, 4 * count);
  for (let vertex: u32 = 0, batch: u32 = 0; vertex < count; vertex++) {
    if (vertex === 0 || !areAlike(offsets, indices, batch, vertex)) {
      batch = firstAlike(offsets, indices, vertex, table, bits);
    }
    set(batchOf, vertex, batch);
    set(sizes, batch, get(sizes, batch) + 1);
  }

  let placed: u32 = 0;
  let batchCount: u32 = 0;
  for (let batch: u32 = 0; batch < count; batch++) {
    const quads = quadsFor(get(sizes, batch));
    set(sizes, batch, 4 * quads);
    if (quads === 0) continue;
    set(mesh.batches, 3 * batchCount, get(offsets, batch));
    set(mesh.batches, 3 * batchCount + 1, get(offsets, batch + 1) - get(offsets, batch));
    set(mesh.batches, 3 * batchCount + 2, quads);
    set(places, batch, placed);
    placed += 4 * quads;
    // Lanes that no vertex takes repeat the first one.
    for (let lane: u32 = 1; lane < 4; lane++) set(mesh.order, placed - lane, batch);
    batchCount++;
  }
  mesh.quadCount = placed / 4;

  for (let vertex: u32 = 0; vertex < count; vertex++) {
    const batch = get(batchOf, vertex);
    if (get(sizes, batch) === 0) set(mesh.order, placed++, vertex);
    else {
      set(mesh.order, get(places, batch), vertex);
      set(places, batch, get(places, batch) + 1);
      set(sizes, batch, get(sizes, batch) - 1);
    }
  }
  mesh.singleCount = placed - 4 * mesh.quadCount;
  transposeWeights(mesh);
}

/** Copies each quad's points from a flat list to `quads`, as four x, four y and four z. */
export function gatherQuads(mesh: Layout, quads: usize, points: usize): void {
  for (let i: u32 = 0; i < 4 * mesh.quadCount; i++) {
    const point = points + 12 * get(mesh.order, i);
    const to = quads + 48 * (i >> 2) + 4 * (i & 3);
    store<f32>(to, load<f32>(point));
    store<f32>(to, load<f32>(point, 4), 16);
    store<f32>(to, load<f32>(point, 8), 32);
  }
}
