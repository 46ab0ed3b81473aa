import type { DocumentMesh, DocumentShapeKey } from "../../../schemas/objects.js";
import type { Floats } from "../../../schemas/values.js";
import { freeName } from "./unique-names.js";

export type SparseKey = Required<Pick<DocumentShapeKey, "vertices" | "positions">>;

/** Collects a shape key from the offsets of its vertices, which must come in rising order. */
export class SparseKeyBuilder {
  readonly #vertices: number[] = [];
  readonly #positions: number[] = [];

  constructor(private readonly base: ArrayLike<number>) {}

  /** The vertex's offset is the vector numbered `at` in `offsets`. */
  add(vertex: number, offsets: ArrayLike<number>, at: number): void {
    if (offsets[3 * at] === 0 && offsets[3 * at + 1] === 0 && offsets[3 * at + 2] === 0) return;
    this.#vertices.push(vertex);
    for (let axis = 0; axis < 3; axis++) this.#positions.push(this.base[3 * vertex + axis] + offsets[3 * at + axis]);
  }

  build(): SparseKey {
    return { vertices: new Uint32Array(this.#vertices), positions: new Float32Array(this.#positions) };
  }
}

/** A mesh's field for these keys, which come after a basis. */
export function withBasis(keys: DocumentShapeKey[], positions: Floats): Pick<DocumentMesh, "shape_keys"> {
  const names = keys.map(({ name }) => name);
  return keys.length > 0 ? { shape_keys: [{ name: freeName("Basis", names), positions }, ...keys] } : {};
}
