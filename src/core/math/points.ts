// Flat lists of x, y, z.

/** A new list of the points at these indices. */
export function gatherPoints(points: ArrayLike<number>, indices: ArrayLike<number>): Float32Array {
  const gathered = new Float32Array(3 * indices.length);
  for (let i = 0; i < indices.length; i++) {
    for (let axis = 0; axis < 3; axis++) gathered[3 * i + axis] = points[3 * indices[i] + axis];
  }
  return gathered;
}

/** Formats want normals of length 1. One with no direction is made to point along Z. */
export function normalizeAll(normals: Float32Array): Float32Array {
  for (let at = 0; at < normals.length; at += 3) {
    const length = Math.sqrt(normals[at] ** 2 + normals[at + 1] ** 2 + normals[at + 2] ** 2);
    for (let i = 0; i < 3; i++) normals[at + i] = length > 0 ? normals[at + i] / length : Number(i === 2);
  }
  return normals;
}
