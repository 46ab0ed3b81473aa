import type { Mat4 } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { basisPositions } from "../../../runtime/skin/shape-keys.js";
import type { VertexSignatures } from "./vertex-signatures.js";

/** A mesh's vertices, placed in the rig's world at rest. */
export interface PlacedMesh {
  readonly mesh: Mesh;
  readonly signatures: VertexSignatures;
  readonly toWorld: Mat4;
}

/** One coordinate of a vertex's mixed shape keys, in the world. */
export function morphAlong({ signatures: { morphs }, toWorld: m }: PlacedMesh, vertex: number, axis: number): number {
  const at = 3 * vertex;
  return morphs ? m[axis] * morphs[at] + m[4 + axis] * morphs[at + 1] + m[8 + axis] * morphs[at + 2] : 0;
}

/** The length of a signature in a PointTree, as a share of the rig's size. It is too small to outweigh a position. */
export const SIGNATURE_SCALE = 1e-5;

/** Writes a vertex's position and its signature at `out[at]`. */
export function writePoint(out: Float64Array, at: number, placed: PlacedMesh, vertex: number, size: number): void {
  const { mesh, signatures, toWorld: m } = placed;
  const positions = basisPositions(mesh);
  const from = 3 * vertex;
  for (let axis = 0; axis < 3; axis++) {
    out[at + axis] =
      m[axis] * positions[from] + m[4 + axis] * positions[from + 1] + m[8 + axis] * positions[from + 2] + m[12 + axis];
    const morph = Math.max(-size, Math.min(size, morphAlong(placed, vertex, axis)));
    out[at + 3 + axis] = SIGNATURE_SCALE * (size * signatures.signature(vertex, axis) + morph);
  }
}
