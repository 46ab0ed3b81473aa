// Neighbouring vertices often have the same deformers. Four such, a quad, are skinned at once, one in each lane.

/** How many vertices in a row, from the one at `offsets` and up to `most`, have the same deformers in the same order. */
function countAlike(offsets: usize, indices: usize, most: u32): u32 {
  const first = load<u32>(offsets);
  const each = load<u32>(offsets, 4) - first;
  for (let alike: u32 = 1; alike < most; alike++) {
    const start = first + alike * each;
    if (load<u32>(offsets + 4 * alike, 4) !== start + each) return alike;
    for (let i: u32 = 0; i < each; i++) {
      if (load<u32>(indices + 4 * (first + i)) !== load<u32>(indices + 4 * (start + i))) return alike;
    }
  }
  return most;
}

/** Copies a quad's weights to the same places of `lanes`, ordered by influence rather than by vertex. */
function transposeWeights(offsets: usize, weights: usize, lanes: usize): void {
  const start = load<u32>(offsets);
  const each = load<u32>(offsets, 4) - start;
  for (let lane: u32 = 0; lane < 4; lane++) {
    for (let i: u32 = 0; i < each; i++) {
      store<f32>(lanes + 4 * (start + 4 * i + lane), load<f32>(weights + 4 * (start + lane * each + i)));
    }
  }
}

/** Fills `runs` with the vertices at which a run of single vertices ends and a run of alike quads ends, in turn. */
export function findRuns(count: u32, offsets: usize, indices: usize, weights: usize, runs: usize, lanes: usize): void {
  let vertex: u32 = 0;
  while (vertex < count) {
    const alike = countAlike(offsets + 4 * vertex, indices, count - vertex);
    const end = vertex + alike;
    if (alike >= 4) {
      store<u32>(runs, vertex);
      for (; vertex + 4 <= end; vertex += 4) transposeWeights(offsets + 4 * vertex, weights, lanes);
      store<u32>(runs, vertex, 4);
      runs += 8;
    }
    vertex = end;
  }
  store<u32>(runs, count);
}
