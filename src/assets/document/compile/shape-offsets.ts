// A document's shape keys, whole or sparse, as the offsets of the vertices that each one moves.
import type { DocumentShapeKey } from "../../../../schemas/objects.js";
import type { Floats } from "../../../../schemas/values.js";
import type { KeyOffsets } from "../../../core/model/mesh.js";

/** The place of every vertex under a key. Those that it does not list are at `base`. */
export function wholePositions({ vertices, positions }: DocumentShapeKey, base: Floats): Floats {
  if (!vertices) return positions;
  const whole = vertices.length > 0 ? base.slice() : base;
  for (let i = 0; i < 3 * vertices.length; i++) whole[3 * vertices[Math.floor(i / 3)] + (i % 3)] = positions[i];
  return whole;
}

/** From `from`, which has every vertex, to the key. */
export function offsetsFrom(from: Floats, key: Pick<DocumentShapeKey, "vertices" | "positions">): KeyOffsets {
  const { vertices: listed, positions } = key;
  const [vertices, vectors] = [new Uint32Array(positions.length / 3), new Float32Array(positions.length)];
  let count = 0;
  for (let i = 0; i < vertices.length; i++) {
    const vertex = listed ? listed[i] : i;
    const at = 3 * count;
    for (let axis = 0; axis < 3; axis++)
      vectors[at + axis] = Math.fround(positions[3 * i + axis]) - Math.fround(from[3 * vertex + axis]);
    if (vectors[at] !== 0 || vectors[at + 1] !== 0 || vectors[at + 2] !== 0) vertices[count++] = vertex;
  }
  return { vertices: vertices.slice(0, count), vectors: vectors.slice(0, 3 * count) };
}
