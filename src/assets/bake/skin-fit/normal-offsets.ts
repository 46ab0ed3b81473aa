// How a morph target turns the shading normals.
import { vec3 } from "gl-matrix";
import { createVector, type Vec3 } from "../../../core/math/matrix.js";

/** A mesh in its bind pose. */
export interface ShadedSurface {
  readonly positions: Float32Array;
  readonly normals: Float32Array;
  readonly triangles: Uint32Array;
}

/** For each vertex, the first with its position and normal. Those are shaded as one, as along a UV seam. */
function smoothGroups({ positions, normals }: ShadedSurface): Uint32Array {
  const firsts = new Map<string, number>();
  return Uint32Array.from({ length: positions.length / 3 }, (_, vertex) => {
    const at = 3 * vertex;
    const direction = [0, 1, 2].map((axis) => Math.round(100 * normals[at + axis]));
    const key = `${positions[at]} ${positions[at + 1]} ${positions[at + 2]} ${direction}`;
    if (!firsts.has(key)) firsts.set(key, vertex);
    return firsts.get(key) ?? vertex;
  });
}

function edge(out: Vec3, points: Float32Array, from: number, to: number): Vec3 {
  for (let axis = 0; axis < 3; axis++) out[axis] = points[3 * to + axis] - points[3 * from + axis];
  return out;
}

const [first, second, moved, area, change, term] = Array.from({ length: 6 }, createVector);

/** A sliver flips at the least push, so a face counts as at least this share of its length wide. */
const LEAST_WIDTH = 0.02;

/** For each group, twice the area of its faces. */
function areasRound(groups: Uint32Array, { positions, triangles }: ShadedSurface): Float64Array {
  const areas = new Float64Array(groups.length);
  for (let corner = 0; corner < triangles.length; corner += 3) {
    const [a, b, c] = triangles.subarray(corner, corner + 3);
    vec3.cross(area, edge(first, positions, a, b), edge(second, positions, a, c));
    const least = LEAST_WIDTH * Math.max(vec3.squaredLength(first), vec3.squaredLength(second));
    for (const vertex of [a, b, c]) areas[groups[vertex]] += Math.max(vec3.length(area), least);
  }
  return areas;
}

/**
 * Gives a function from a target's offsets to those of its normals: the derivative of the faces' area vectors round each
 * vertex, over their length. It is linear, as the mixing of morph targets is, and exact for a turn within one plane.
 */
export function normalOffsetter(surface: ShadedSurface): (offsets: Float32Array) => Float32Array {
  const { positions, normals, triangles } = surface;
  const groups = smoothGroups(surface);
  const areas = areasRound(groups, surface);
  return (offsets) => {
    const moves = (v: number): boolean => offsets[3 * v] !== 0 || offsets[3 * v + 1] !== 0 || offsets[3 * v + 2] !== 0;
    const changes = new Float64Array(positions.length);
    for (let corner = 0; corner < triangles.length; corner += 3) {
      const a = triangles[corner];
      const b = triangles[corner + 1];
      const c = triangles[corner + 2];
      // A target ends where its offsets become too small to matter. That step is no slope of the surface.
      if (!(moves(a) && moves(b) && moves(c))) continue;
      vec3.cross(area, edge(first, positions, a, b), edge(second, positions, a, c));
      vec3.cross(change, edge(moved, offsets, a, b), second);
      vec3.add(change, change, vec3.cross(term, first, edge(moved, offsets, a, c)));
      for (let i = corner; i < corner + 3; i++) {
        const group = groups[triangles[i]];
        const facing =
          area[0] * normals[3 * group] + area[1] * normals[3 * group + 1] + area[2] * normals[3 * group + 2];
        for (let axis = 0; axis < 3; axis++) changes[3 * group + axis] += facing < 0 ? -change[axis] : change[axis];
      }
    }
    const turned = new Float32Array(positions.length);
    for (let vertex = 0; vertex < groups.length; vertex++) {
      const group = groups[vertex];
      if (!(areas[group] > 0)) continue;
      for (let axis = 0; axis < 3; axis++) turned[3 * vertex + axis] = changes[3 * group + axis] / areas[group];
    }
    return turned;
  };
}
