// The vertices of one side's meshes, among which the other side's vertices find their partners.
import { vec3 } from "gl-matrix";
import type { Bounds } from "../../../core/math/bounds.js";
import type { DisjointSets } from "../../../core/math/disjoint-sets.js";
import { sumOf } from "../../../core/math/lists.js";
import { createVector, type Mat4 } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { NONE } from "../../../core/model/skeleton.js";
import { DIMENSIONS, PointTree } from "./point-tree.js";
import type { VertexSignatures } from "./vertex-signatures.js";

/** A mesh's vertices, placed in the rig's world at rest. */
export interface PlacedMesh {
  readonly mesh: Mesh;
  readonly signatures: VertexSignatures;
  readonly toWorld: Mat4;
}

/** One coordinate of a vertex's mixed shape keys, in the world. */
function morphAlong({ signatures: { morphs }, toWorld: m }: PlacedMesh, vertex: number, axis: number): number {
  const at = 3 * vertex;
  return morphs ? m[axis] * morphs[at] + m[4 + axis] * morphs[at + 1] + m[8 + axis] * morphs[at + 2] : 0;
}

/** The length of a signature in a PointTree, as a share of the rig's size. It is too small to outweigh a position. */
const SIGNATURE_SCALE = 1e-5;

/** Writes a vertex's position and its signature at `out[at]`. */
function writePoint(out: Float64Array, at: number, placed: PlacedMesh, vertex: number, size: number): void {
  const { signatures, toWorld: m } = placed;
  const { positions } = placed.mesh;
  const from = 3 * vertex;
  for (let axis = 0; axis < 3; axis++) {
    out[at + axis] =
      m[axis] * positions[from] + m[4 + axis] * positions[from + 1] + m[8 + axis] * positions[from + 2] + m[12 + axis];
    const morph = Math.max(-size, Math.min(size, morphAlong(placed, vertex, axis)));
    out[at + 3 + axis] = SIGNATURE_SCALE * (size * signatures.signature(vertex, axis) + morph);
  }
}

/** Two signatures differ by at most 4 times their scale along each of their three axes. */
const WIDEST_SIGNATURE = 7 * SIGNATURE_SCALE;

export class VertexPool {
  /** Of the last `partnerOf` that found one: how far the nearest vertex was, and how much the partner's signature differed. */
  distance = 0;
  difference = 0;
  /** Whether any search has found several vertices at one place. */
  metTwins = false;
  /** For each of the pool's vertices, its mesh; and for each mesh, its first vertex. */
  readonly meshOf: Uint32Array;
  readonly starts: number[] = [];
  readonly bounds: Bounds;
  readonly #tree: PointTree;
  readonly #query = new Float64Array(DIMENSIONS);

  constructor(
    readonly meshes: readonly PlacedMesh[],
    readonly size: number,
  ) {
    this.meshOf = new Uint32Array(sumOf(meshes, ({ mesh }) => mesh.vertexCount));
    const points = new Float64Array(DIMENSIONS * this.meshOf.length);
    let point = 0;
    for (const [index, placed] of meshes.entries()) {
      this.starts.push(point);
      for (let vertex = 0; vertex < placed.mesh.vertexCount; vertex++, point++) {
        this.meshOf[point] = index;
        writePoint(points, DIMENSIONS * point, placed, vertex, size);
      }
    }
    this.#tree = new PointTree(points);
    this.bounds = this.#tree.bounds;
  }

  #distanceTo(point: number): number {
    const { points } = this.#tree;
    const query = this.#query;
    const at = DIMENSIONS * point;
    return Math.sqrt(
      (points[at] - query[0]) ** 2 + (points[at + 1] - query[1]) ** 2 + (points[at + 2] - query[2]) ** 2,
    );
  }

  vertexAt(point: number): [placed: PlacedMesh, vertex: number] {
    return [this.meshes[this.meshOf[point]], point - this.starts[this.meshOf[point]]];
  }

  placeOf(point: number): vec3 {
    const [{ mesh, toWorld }, vertex] = this.vertexAt(point);
    return vec3.transformMat4(createVector(), mesh.positions.subarray(3 * vertex, 3 * vertex + 3), toWorld);
  }

  /** The weight that would have to move, plus the shape keys' difference as a share of the size. */
  differenceFrom(point: number, other: PlacedMesh, otherVertex: number): number {
    const placed = this.meshes[this.meshOf[point]];
    const vertex = point - this.starts[this.meshOf[point]];
    let sum = placed.signatures.distanceTo(vertex, other.signatures, otherVertex);
    for (let axis = 0; axis < 3; axis++) {
      sum += Math.abs(morphAlong(placed, vertex, axis) - morphAlong(other, otherVertex, axis)) / this.size;
    }
    return sum;
  }

  /** The nearest of the pool's vertices within `radius`, or NONE. Those within `slack` of that are at one place. */
  partnerOf(placed: PlacedMesh, vertex: number, radius: number, slack: number): number {
    const { found, ids } = this.#tree;
    const widening = WIDEST_SIGNATURE * this.size;
    writePoint(this.#query, 0, placed, vertex, this.size);
    const count = this.#tree.search(this.#query, radius + widening, slack + widening);
    this.distance = Infinity;
    for (let i = 0; i < count; i++) this.distance = Math.min(this.distance, this.#distanceTo(found[i]));
    if (this.distance > radius) return NONE;
    this.metTwins ||= count > 1;
    let partner = NONE;
    this.difference = Infinity;
    for (let i = 0; i < count; i++) {
      const distance = this.#distanceTo(found[i]);
      if (distance > this.distance + slack) continue;
      const difference = this.differenceFrom(ids[found[i]], placed, vertex) + distance / this.size;
      if (!(difference < this.difference)) continue;
      partner = ids[found[i]];
      this.difference = difference;
    }
    return partner;
  }

  /** How far a vertex is from the nearest of the pool's. */
  gapTo(placed: PlacedMesh, vertex: number): number {
    return this.partnerOf(placed, vertex, Infinity, 0) === NONE ? Infinity : this.distance;
  }

  /** Joins the vertices that are within `slack` of each other. */
  weld(sets: DisjointSets, slack: number): void {
    const { points, ids, found } = this.#tree;
    const radius = slack + WIDEST_SIGNATURE * this.size;
    for (let at = 0; at < ids.length; at++) {
      for (let axis = 0; axis < DIMENSIONS; axis++) this.#query[axis] = points[DIMENSIONS * at + axis];
      const count = this.#tree.search(this.#query, radius, radius);
      for (let i = 0; i < count; i++) if (this.#distanceTo(found[i]) <= slack) sets.join(ids[at], ids[found[i]]);
    }
  }
}
