// How far an export's shading normals are from the source's, in the bind pose.
import type { Floats } from "../../../../schemas/values.js";
import { sumOf } from "../../../core/math/lists.js";
import { createMatrix, transformPoints } from "../../../core/math/matrix.js";
import { toDegrees } from "../../../core/math/numbers.js";
import { normalizeAll } from "../../../core/math/points.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { NONE } from "../../../core/model/skeleton.js";
import { normalMatrix } from "../../../runtime/skin/placement.js";
import { areaAt, type Faces, type Surfaces } from "./faces.js";

/** A normal differs if it is further than this from every one that the source has at its vertex. */
export const NORMAL_DEGREES = 30;
/** A mesh differs when this share of its area does. */
const LEAST_SHARE = 0.05;
/** Flat and smooth shading give normals among those of the faces round a vertex, or this near to them. */
const SHADING_SLACK_DEGREES = 10;
/** Bounds the work at a vertex with a great many corners, which then counts as right. */
const MOST_CORNERS = 256;

export interface NormalDifference {
  /** Of the mesh's area. */
  readonly share: number;
  /** Whether no choice of flat or smooth shading would give the export's normals. */
  readonly isPlainlyWrong: boolean;
  readonly worstDegrees: number;
  /** The source's vertex with the worst normal. */
  readonly vertex: number;
}

function inWorld(normals: Floats, { toWorld }: Faces): Float32Array {
  const [turned, matrix] = [new Float32Array(normals.length), createMatrix()];
  normalMatrix(matrix, toWorld);
  transformPoints(turned, normals, matrix.fill(0, 12, 15));
  return normalizeAll(turned);
}

const dotAt = (a: Float32Array, i: number, b: Float32Array, j: number): number =>
  a[3 * i] * b[3 * j] + a[3 * i + 1] * b[3 * j + 1] + a[3 * i + 2] * b[3 * j + 2];

const degreesOf = (cosine: number): number => toDegrees(Math.acos(Math.max(-1, Math.min(1, cosine))));

export const hasNormals = ({ normals, surface }: Mesh): boolean => (surface.corner_normals ?? normals) !== undefined;

/** Gives whether a normal lies in the cone round the normals of the faces at a point. */
function shadingTest(meshes: readonly Faces[], pointCount: number) {
  const units = meshes.map(({ areas }) => normalizeAll(areas.slice()));
  const eachCorner = (visit: (point: number, normals: Float32Array, triangle: number) => void): void => {
    for (const [index, faces] of meshes.entries()) {
      for (const [corner, vertex] of faces.triangles.entries()) {
        const [point, triangle] = [faces.points[vertex], Math.floor(corner / 3)];
        if (point !== NONE && areaAt(faces, triangle) > 0) visit(point, units[index], triangle);
      }
    }
  };
  const axes = new Float32Array(3 * pointCount);
  eachCorner((point, normals, triangle) => {
    for (let axis = 0; axis < 3; axis++) axes[3 * point + axis] += normals[3 * triangle + axis];
  });
  normalizeAll(axes);
  const widths = new Float32Array(pointCount);
  eachCorner((point, normals, triangle) => {
    widths[point] = Math.max(widths[point], degreesOf(dotAt(axes, point, normals, triangle)));
  });
  return (point: number, normals: Float32Array, at: number): boolean =>
    degreesOf(dotAt(axes, point, normals, at)) <= widths[point] + SHADING_SLACK_DEGREES;
}

/** For the source's meshes whose normals differ in the export. */
export function compareNormals({ sources, exports, pointCount }: Surfaces): Map<Mesh, NormalDifference> {
  const tallies = sources.flatMap((faces) => {
    const { corner_normals } = faces.mesh.surface;
    const tally = { area: 0, differing: 0, wrong: 0, leastCosine: 1, vertex: 0 };
    return corner_normals ? { faces, normals: inWorld(corner_normals, faces), ...tally } : [];
  });
  // A linked list of the source's corners at each point.
  const count = sumOf(tallies, ({ faces }) => faces.triangles.length);
  const [first, next] = [new Int32Array(pointCount).fill(NONE), new Int32Array(count)];
  const [meshOf, cornerOf] = [new Uint32Array(count), new Uint32Array(count)];
  let entries = 0;
  for (const [index, { faces }] of tallies.entries()) {
    for (let corner = 0; corner < faces.triangles.length; corner++) {
      const point = faces.points[faces.triangles[corner]];
      if (point === NONE) continue;
      next[entries] = first[point];
      meshOf[entries] = index;
      cornerOf[entries] = corner;
      first[point] = entries++;
    }
  }

  const rightCosine = Math.cos(NORMAL_DEGREES / toDegrees(1));
  let isShading: ReturnType<typeof shadingTest> | undefined;
  for (const faces of count > 0 ? exports : []) {
    const { corner_normals } = faces.mesh.surface;
    const given = corner_normals ?? faces.mesh.normals;
    if (!given) continue;
    const normals = inWorld(given, faces);
    for (let corner = 0; corner < faces.triangles.length; corner++) {
      const point = faces.points[faces.triangles[corner]];
      if (point === NONE || first[point] === NONE) continue;
      const at = corner_normals ? corner : faces.triangles[corner];
      let cosine = -1;
      let entry = first[point];
      for (let tried = 0; entry !== NONE && cosine < rightCosine && tried < MOST_CORNERS; tried++) {
        cosine = Math.max(cosine, dotAt(tallies[meshOf[entry]].normals, cornerOf[entry], normals, at));
        entry = next[entry];
      }
      const tally = tallies[meshOf[first[point]]];
      const area = areaAt(faces, Math.floor(corner / 3));
      tally.area += area;
      if (cosine >= rightCosine || entry !== NONE || area === 0) continue;
      tally.differing += area;
      isShading ??= shadingTest(sources, pointCount);
      if (!isShading(point, normals, at)) tally.wrong += area;
      if (cosine >= tally.leastCosine) continue;
      tally.leastCosine = cosine;
      tally.vertex = tally.faces.triangles[cornerOf[first[point]]];
    }
  }
  const differences = new Map<Mesh, NormalDifference>();
  for (const { faces, differing, wrong, area, leastCosine, vertex } of tallies) {
    const [share, isPlainlyWrong, worstDegrees] = [
      differing / area,
      wrong / area > LEAST_SHARE,
      degreesOf(leastCosine),
    ];
    if (share > LEAST_SHARE) differences.set(faces.mesh, { share, isPlainlyWrong, worstDegrees, vertex });
  }
  return differences;
}
