// Files give each vertex one normal and one UV, where a rig may give each corner of a triangle its own.
import type { Floats } from "../../../schemas/values.js";
import { createMatrix, type Mat4, transformPoints } from "../../core/math/matrix.js";
import { normalizeAll } from "../../core/math/points.js";
import { NONE } from "../../core/model/skeleton.js";
import { normalMatrix } from "../../runtime/skin/placement.js";
import type { BakedMesh } from "./scene.js";

/** Each is the mean of its triangles' normals, weighted by their areas. */
function smoothNormals(positions: Float32Array, triangles: Uint32Array): Float32Array {
  const sums = new Float64Array(positions.length);
  for (let corner = 0; corner < triangles.length; corner += 3) {
    const a = 3 * triangles[corner];
    const b = 3 * triangles[corner + 1];
    const c = 3 * triangles[corner + 2];
    for (let axis = 0; axis < 3; axis++) {
      const [i, j] = [(axis + 1) % 3, (axis + 2) % 3];
      const area =
        (positions[b + i] - positions[a + i]) * (positions[c + j] - positions[a + j]) -
        (positions[b + j] - positions[a + j]) * (positions[c + i] - positions[a + i]);
      sums[a + axis] += area;
      sums[b + axis] += area;
      sums[c + axis] += area;
    }
  }
  return normalizeAll(new Float32Array(sums));
}

/** The unit normals of a surface whose points the matrix has moved. */
export function movedNormals(normals: Floats, pointsTo: Mat4): Float32Array {
  const [moved, matrix] = [new Float32Array(normals.length), createMatrix()];
  normalMatrix(matrix, pointsTo);
  transformPoints(moved, normals, matrix);
  return normalizeAll(moved);
}

export interface SplitVertices {
  /** The old vertex for each new one. The old vertices come first, in their order, and their copies follow. */
  readonly sources: Uint32Array;
  readonly triangles: Uint32Array;
  /** The attribute's numbers for each new vertex. They are zeros for one that is in no triangle. */
  readonly values: Float32Array;
}

/** Past this many copies of one vertex, a further value gets a new copy without a search of them all. */
const COPIES_SEARCHED = 16;

/** Copies vertices until each has one value of an attribute that has `width` numbers for each corner. */
export function splitVertices(
  vertexCount: number,
  triangles: Uint32Array,
  ofCorners: ArrayLike<number>,
  width: number,
  slack: number,
): SplitVertices {
  const sources = new Uint32Array(vertexCount + triangles.length);
  const values = new Float32Array(width * sources.length);
  // Each vertex's copies form a list, from the latest back.
  const latest = new Int32Array(vertexCount).fill(NONE);
  const earlier = new Int32Array(sources.length);
  for (let vertex = 0; vertex < vertexCount; vertex++) sources[vertex] = vertex;
  const matches = (copy: number, corner: number): boolean => {
    for (let i = 0; i < width; i++) {
      if (Math.abs(values[width * copy + i] - Math.fround(ofCorners[width * corner + i])) > slack) return false;
    }
    return true;
  };
  let count = vertexCount;
  const split = triangles.map((vertex, corner) => {
    for (let copy = latest[vertex], left = COPIES_SEARCHED; copy !== NONE && left > 0; left--, copy = earlier[copy]) {
      if (matches(copy, corner)) return copy;
    }
    const copy = latest[vertex] === NONE ? vertex : count++;
    earlier[copy] = latest[vertex];
    latest[vertex] = copy;
    sources[copy] = vertex;
    for (let i = 0; i < width; i++) values[width * copy + i] = ofCorners[width * corner + i];
    return copy;
  });
  return { sources: sources.slice(0, count), triangles: split, values: values.slice(0, width * count) };
}

/** Corner normals that differ by less than this are one: Blender stores custom normals in 16 bits. */
const SAME_NORMAL = 2e-4;

/** The mesh's vertices with a unit normal each: its corners', or else its own, or else smooth ones. */
export function withVertexNormals(
  { positions, normals, corner_normals }: BakedMesh,
  triangles: Uint32Array,
): SplitVertices {
  const vertexCount = positions.length / 3;
  if (!corner_normals) {
    const sources = new Uint32Array(vertexCount).map((_, vertex) => vertex);
    return { sources, triangles, values: normals ?? smoothNormals(positions, triangles) };
  }
  const split = splitVertices(vertexCount, triangles, corner_normals, 3, SAME_NORMAL);
  normalizeAll(split.values);
  return split;
}
