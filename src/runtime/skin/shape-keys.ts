import type { Mesh, ShapeKey } from "../../core/model/mesh.js";
import { maskWeights } from "./masks.js";

/** What a key adds at value 1. */
interface Offsets {
  /** Those that it moves, if they are few. Otherwise there is a vector for every vertex. */
  readonly vertices: Uint32Array | undefined;
  readonly vectors: Float32Array;
}

/** A key that moves more than this share of the vertices is added to all, which needs no list. */
const DENSE_SHARE = 0.5;

function offsetsOf(mesh: Mesh, { positions, relativeKey, group }: ShapeKey): Offsets {
  const from = mesh.shapeKeys[relativeKey].positions;
  const mask = maskWeights(mesh, group);
  const vertices = new Uint32Array(mesh.vertexCount);
  const vectors = new Float32Array(positions.length);
  let count = 0;
  for (let vertex = 0; vertex < mesh.vertexCount; vertex++) {
    const weight = mask ? mask[vertex] : 1;
    const at = 3 * vertex;
    for (let i = at; i < at + 3; i++) vectors[i] = weight * (positions[i] - from[i]);
    if (vectors[at] !== 0 || vectors[at + 1] !== 0 || vectors[at + 2] !== 0) vertices[count++] = vertex;
  }
  if (count > DENSE_SHARE * mesh.vertexCount) return { vertices: undefined, vectors };
  for (let i = 0; i < 3 * count; i++) vectors[i] = vectors[3 * vertices[Math.floor(i / 3)] + (i % 3)];
  return { vertices: vertices.slice(0, count), vectors: vectors.slice(0, 3 * count) };
}

function addSparse(out: Float32Array, vertices: Uint32Array, vectors: Float32Array, value: number): void {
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
export const basisPositions = (mesh: Mesh): Float32Array => mesh.shapeKeys[0]?.positions ?? mesh.positions;

/** Keeps `positions` at the mix of a mesh's shape keys: what the Armature modifier is given. */
export class ShapeMixer {
  readonly positions: Float32Array;
  readonly #values: Float64Array;
  readonly #offsets: (Offsets | undefined)[];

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
      const offsets = this.#offsets[key] ?? offsetsOf(mesh, mesh.shapeKeys[key]);
      this.#offsets[key] = offsets;
      if (offsets.vertices) addSparse(positions, offsets.vertices, offsets.vectors, this.#values[key]);
      else {
        dense.push(offsets.vectors);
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
