// What is done to a kernel's output.
import type { Mat4 } from "../../core/math/matrix.js";

/** Takes each skinned point back towards `unmoved × point`, by one less its weight in the mask. */
export function applyMask(skinned: Float32Array, points: Float32Array, mask: Float32Array, unmoved: Mat4): void {
  for (let vertex = 0, at = 0; vertex < mask.length; vertex++, at += 3) {
    const weight = mask[vertex];
    if (weight === 1) continue;
    for (let c = 0; c < 3; c++) {
      const start =
        unmoved[c] * points[at] + unmoved[4 + c] * points[at + 1] + unmoved[8 + c] * points[at + 2] + unmoved[12 + c];
      skinned[at + c] = start + weight * (skinned[at + c] - start);
    }
  }
}

/** Takes each vector back towards its linearly skinned one, by one less its share. */
export function mixWithLinear(skinned: Float32Array, linear: Float32Array, shares: ArrayLike<number>): void {
  for (let at = 0; at < skinned.length; at++) {
    skinned[at] = linear[at] + shares[Math.floor(at / 3)] * (skinned[at] - linear[at]);
  }
}

const squaredLength = (v: Float32Array, at: number): number => v[at] ** 2 + v[at + 1] ** 2 + v[at + 2] ** 2;

/** Gives each normal length 1. One that was scaled to nothing keeps the direction that it was given with. */
export function normalizeNormals(skinned: Float32Array, given: Float32Array): void {
  for (let at = 0; at < skinned.length; at += 3) {
    const source = squaredLength(skinned, at) > 0 ? skinned : given;
    const factor = 1 / (Math.sqrt(squaredLength(source, at)) || 1);
    for (let c = 0; c < 3; c++) skinned[at + c] = factor * source[at + c];
  }
}
