import type { KeyOffsets, Mesh, ShapeKey } from "../../core/model/mesh.js";
import { maskWeights } from "./vertex-weights.js";

/** What a key adds at value 1, with its mask. Do not change the result. */
export function keyOffsets(mesh: Mesh, { offsets, group }: ShapeKey): KeyOffsets {
  const { vertices, vectors } = offsets;
  const mask = maskWeights(mesh, group);
  return mask ? { vertices, vectors: vectors.map((value, i) => value * mask[vertices[Math.floor(i / 3)]]) } : offsets;
}

/** The same as a new list that has a vector for every vertex. */
export function wholeOffsets(mesh: Mesh, key: ShapeKey): Float32Array {
  const whole = new Float32Array(3 * mesh.vertexCount);
  addOffsets(whole, keyOffsets(mesh, key), 1);
  return whole;
}

/** A key that moves more than this share of the vertices is added to all, which needs no list. */
const DENSE_SHARE = 0.5;

export function addOffsets(out: Float32Array, { vertices, vectors }: KeyOffsets, value: number): void {
  for (let i = 0; i < vertices.length; i++) {
    const at = 3 * vertices[i];
    out[at] += value * vectors[3 * i];
    out[at + 1] += value * vectors[3 * i + 1];
    out[at + 2] += value * vectors[3 * i + 2];
  }
}

/** Takes four keys at a time, which spares most trips through `out`. */
function addDense(out: Float32Array, vectors: readonly Float32Array[], values: readonly number[]): void {
  for (let key = 0; key < vectors.length; key += 4) {
    const [a, b = a, c = a, d = a] = vectors.slice(key, key + 4);
    const [ofA, ofB = 0, ofC = 0, ofD = 0] = values.slice(key, key + 4);
    for (let i = 0; i < out.length; i++) out[i] += ofA * a[i] + ofB * b[i] + ofC * c[i] + ofD * d[i];
  }
}

/** A mesh's positions while every shape key is at zero. */
export const basisPositions = (mesh: Mesh): Float32Array => mesh.positions;

/** Keeps `positions` at the mix of a mesh's shape keys: what the Armature modifier is given. */
export class ShapeMixer {
  readonly positions: Float32Array;
  readonly #values: Float64Array;
  readonly #offsets: (KeyOffsets | Float32Array | undefined)[];

  constructor(private readonly mesh: Mesh) {
    this.positions = mesh.shapeKeys.length > 1 ? basisPositions(mesh).slice() : basisPositions(mesh);
    this.#values = new Float64Array(mesh.shapeKeys.length);
    this.#offsets = mesh.shapeKeys.map(() => undefined);
  }

  /** Takes the keys' values from a frame's channels. False if they are as they were. */
  mix(channels: Float64Array): boolean {
    if (!this.#readValues(channels)) return false;
    const { mesh, positions } = this;
    positions.set(basisPositions(mesh));
    const [dense, values]: [Float32Array[], number[]] = [[], []];
    for (let key = 1; key < mesh.shapeKeys.length; key++) {
      if (this.#values[key] === 0) continue;
      const isDense = mesh.shapeKeys[key].offsets.vertices.length > DENSE_SHARE * mesh.vertexCount;
      const offsets = this.#offsets[key] ?? (isDense ? wholeOffsets : keyOffsets)(mesh, mesh.shapeKeys[key]);
      this.#offsets[key] = offsets;
      if ("vertices" in offsets) addOffsets(positions, offsets, this.#values[key]);
      else {
        dense.push(offsets);
        values.push(this.#values[key]);
      }
    }
    addDense(positions, dense, values);
    return true;
  }

  #readValues(channels: Float64Array): boolean {
    let changed = false;
    for (let key = 1; key < this.#values.length; key++) {
      const value = shapeValue(this.mesh.shapeKeys[key], channels);
      changed ||= value !== this.#values[key];
      this.#values[key] = value;
    }
    return changed;
  }
}

/** The value that a shape key acts with. */
export function shapeValue({ muted, min, max, slot }: ShapeKey, channels: Float64Array): number {
  return muted ? 0 : Math.min(max, Math.max(min, channels[slot]));
}
