// Which faces one side has and the other lacks, or has inside out. The sides may split polygons differently.
import { vec3 } from "gl-matrix";
import { DisjointSets } from "../../../core/math/disjoint-sets.js";
import { groupBy, listAt, sumOf } from "../../../core/math/lists.js";
import { createVector, transformPoints, type Vec3 } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { PairedVertices, WeldedMesh } from "./pair-vertices.js";

/** A mesh's triangles at rest in the source's world. */
export interface Faces extends WeldedMesh {
  readonly triangles: Uint32Array;
  /** Whether the front of a triangle is the side from which its corners run clockwise. */
  readonly isClockwise: boolean;
  /** For each triangle, a vector out of its front whose length is its area. It is zero for a sliver. */
  readonly areas: Float32Array;
}

/** A triangle that is thinner than this share of the rig's size cannot be seen, and exporters drop such. */
const SLIVER = 1e-5;

export function facesOf(welded: WeldedMesh, isClockwise: boolean, size: number): Faces {
  const { mesh, toWorld } = welded;
  const { triangles = new Uint32Array(0) } = mesh.surface;
  const world = new Float64Array(3 * mesh.vertexCount);
  transformPoints(world, mesh.positions, toWorld);
  const areas = new Float32Array(triangles.length);
  const [u, v, normal] = [createVector(), createVector(), createVector()];
  for (let at = 0; at < triangles.length; at += 3) {
    for (let axis = 0; axis < 3; axis++) {
      u[axis] = world[3 * triangles[at + 1] + axis] - world[3 * triangles[at] + axis];
      v[axis] = world[3 * triangles[at + 2] + axis] - world[3 * triangles[at] + axis];
    }
    vec3.cross(normal, u, v);
    const longest = Math.max(vec3.sqrLen(u), vec3.sqrLen(v));
    if (vec3.sqrLen(normal) <= longest * (SLIVER * size) ** 2) continue;
    for (let axis = 0; axis < 3; axis++) areas[at + axis] = normal[axis] * (isClockwise ? -0.5 : 0.5);
  }
  return { ...welded, triangles, isClockwise, areas };
}

export const areaAt = ({ areas }: Faces, triangle: number): number =>
  Math.sqrt(areas[3 * triangle] ** 2 + areas[3 * triangle + 1] ** 2 + areas[3 * triangle + 2] ** 2);

/** By mesh, the triangles that the other side lacks, and those that it has only the other way round. */
export interface FaceGaps {
  readonly absent: Map<Mesh, number[]>;
  readonly reversed: Map<Mesh, number[]>;
}

type Face = readonly [faces: Faces, triangle: number];

/** Numbers each set of three points, in any order. A Map of this many keys would take most of the pairing's time. */
class TriangleIds {
  count = 0;
  /** A hash table with open addressing. Each slot has a triangle's lowest, middle and highest point, and its number + 1. */
  readonly #slots: Int32Array;

  constructor(mostTriangles: number) {
    this.#slots = new Int32Array(4 * 2 ** Math.ceil(Math.log2(1.25 * mostTriangles + 1)));
  }

  #idOf(low: number, middle: number, high: number): number {
    const slots = this.#slots;
    const hash = Math.imul(low, 0x9e3779b1) ^ Math.imul(middle, 0x85ebca6b) ^ Math.imul(high, 0xc2b2ae35);
    for (let at = ((hash ^ (hash >>> 15)) << 2) & (slots.length - 1); ; at = (at + 4) & (slots.length - 1)) {
      if (slots[at + 3] === 0) {
        slots[at] = low;
        slots[at + 1] = middle;
        slots[at + 2] = high;
        slots[at + 3] = ++this.count;
      }
      if (slots[at] === low && slots[at + 1] === middle && slots[at + 2] === high) return slots[at + 3] - 1;
    }
  }

  /** For each triangle, twice its number, plus 1 if it faces the second way. NONE if it lacks three different points. */
  of({ triangles, points, isClockwise }: Faces): Int32Array {
    const ids = new Int32Array(triangles.length / 3).fill(NONE);
    for (let triangle = 0; triangle < ids.length; triangle++) {
      const a = points[triangles[3 * triangle]];
      const b = points[triangles[3 * triangle + 1]];
      const c = points[triangles[3 * triangle + 2]];
      const low = Math.min(a, b, c);
      const high = Math.max(a, b, c);
      if (low === NONE || a === b || b === c || c === a) continue;
      const swaps = Number(a > b) + Number(b > c) + Number(a > c) + Number(isClockwise);
      ids[triangle] = 2 * this.#idOf(low, a + b + c - low - high, high) + (swaps % 2);
    }
    return ids;
  }
}

const pointsOf = ([{ triangles, points }, triangle]: Face): number[] =>
  [0, 1, 2].map((corner) => points[triangles[3 * triangle + corner]]);

/**
 * Of the triangles that only this side has, those that are not part of a polygon that the other side split
 * differently. Both ways of splitting a polygon have the same outline, and each inner edge is used twice.
 */
function uncovered(own: readonly Face[], other: readonly Face[], pointCount: number): Set<Face> {
  const edgesOf = (face: Face): number[] =>
    pointsOf(face).map((a, at, all) => Math.min(a, all[(at + 1) % 3]) * pointCount + Math.max(a, all[(at + 1) % 3]));
  // By edge: this side's triangles that have it, and how many of the other side's do.
  const edges = new Map<number, number[]>();
  for (const [index, face] of own.entries()) for (const key of edgesOf(face)) listAt(edges, key).push(index);
  const others = groupBy(other.flatMap(edgesOf), (key) => key);
  const polygons = new DisjointSets(own.length);
  for (const [key, faces] of edges) if (!others.has(key)) for (const each of faces) polygons.join(each, faces[0]);
  const [outlined, open] = [new Set<number>(), new Set<number>()];
  for (const [key, faces] of edges) {
    for (const each of faces) {
      if (others.has(key)) outlined.add(polygons.find(each));
      if ((faces.length - (others.get(key)?.length ?? 0)) % 2 === 1) open.add(polygons.find(each));
    }
  }
  return new Set(own.filter((_, index) => open.has(polygons.find(index)) || !outlined.has(polygons.find(index))));
}

/** For each point, the sum of the area vectors of these triangles round it. */
function pointNormals(list: readonly Face[]): Map<number, Vec3> {
  const sums = new Map<number, Vec3>();
  for (const face of list) {
    const area = face[0].areas.subarray(3 * face[1], 3 * face[1] + 3);
    for (const point of pointsOf(face)) {
      const sum = sums.get(point) ?? createVector();
      sums.set(point, vec3.add(sum, sum, area) as Vec3);
    }
  }
  return sums;
}

interface Side {
  readonly meshes: readonly Faces[];
  readonly ids: readonly Int32Array[];
  /** How often each id occurs. */
  readonly counts: Uint32Array;
}

function gapsOf(own: Side, other: Side, pointCount: number): FaceGaps {
  const gaps: FaceGaps = { absent: new Map(), reversed: new Map() };
  const add = (list: Map<Mesh, number[]>, face: Face): void => {
    if (areaAt(...face) > 0) listAt(list, face[0].mesh).push(face[1]);
  };
  const either = ({ counts }: Side, id: number): number => counts[id] + counts[id ^ 1];
  const unmatched: Face[] = [];
  own.meshes.forEach((faces, index) => {
    own.ids[index].forEach((id, triangle) => {
      if (id !== NONE && other.counts[id] > 0) return;
      const face: Face = [faces, triangle];
      if (id === NONE) {
        if (pointsOf(face).includes(NONE)) add(gaps.absent, face);
      } else if (either(other, id) === 0) unmatched.push(face);
      // A face that has its own copy on its back is seen from both sides, whichever of the two was kept.
      else if (own.counts[id ^ 1] === 0) add(gaps.reversed, face);
    });
  });
  if (unmatched.length === 0) return gaps;

  const spare = other.meshes.flatMap((faces, index) =>
    [...other.ids[index].entries()].flatMap(([triangle, id]): Face[] =>
      id !== NONE && either(other, id) > either(own, id) ? [[faces, triangle]] : [],
    ),
  );
  const absent = uncovered(unmatched, spare, pointCount);
  const [ownNormals, otherNormals] = [pointNormals(unmatched), pointNormals(spare)];
  const isOpposed = (point: number): boolean => {
    const [a, b] = [ownNormals.get(point) as Vec3, otherNormals.get(point)];
    return b !== undefined && vec3.dot(a, b) < -0.5 * vec3.len(a) * vec3.len(b);
  };
  for (const face of unmatched) {
    if (absent.has(face)) add(gaps.absent, face);
    else if (pointsOf(face).every(isOpposed)) add(gaps.reversed, face);
  }
  return gaps;
}

export type Surfaces = Record<"sources" | "exports", readonly Faces[]> & Pick<PairedVertices, "pointCount">;

export function compareFaces({ sources, exports, pointCount }: Surfaces): { ofSource: FaceGaps; ofExport: FaceGaps } {
  const numbering = new TriangleIds(sumOf([...sources, ...exports], ({ triangles }) => triangles.length / 3));
  const [source, exported] = [sources, exports]
    .map((meshes) => ({ meshes, ids: meshes.map((faces) => numbering.of(faces)) }))
    .map(({ meshes, ids }): Side => {
      const counts = new Uint32Array(2 * numbering.count);
      for (const list of ids) for (let i = 0; i < list.length; i++) if (list[i] !== NONE) counts[list[i]]++;
      return { meshes, ids, counts };
    });
  return { ofSource: gapsOf(source, exported, pointCount), ofExport: gapsOf(exported, source, pointCount) };
}
