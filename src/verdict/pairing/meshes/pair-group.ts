// One group of meshes: its vertices paired, and what either side's surface has that the other's lacks.
import { determinant, type Mat4 } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { Sides } from "../sides.js";
import { areaAt, compareFaces, type Faces, facesOf } from "./faces.js";
import type { MeshGroup } from "./group-alignment.js";
import { compareNormals, type NormalDifference } from "./normals.js";
import { type PairedVertices, pairVertices, type WeldedMesh } from "./pair-vertices.js";

/** What the export lacks of one of the source's meshes, or has wrong, in the bind pose. */
export interface SurfaceGaps {
  readonly mesh: Mesh;
  readonly missingVertices: readonly number[];
  /** Indices of triangles, as are `reversedFaces`. */
  readonly missingFaces: readonly number[];
  readonly reversedFaces: readonly number[];
  readonly wrongNormals: NormalDifference | undefined;
}

export interface PairedGroup extends MeshGroup, Pick<PairedVertices, "meshes" | "distance"> {
  /** One for each of `sources`. */
  readonly gaps: readonly SurfaceGaps[];
  /** By exported mesh, the triangles that join the source's vertices where it has no face. */
  readonly extraFaces: ReadonlyMap<Mesh, readonly number[]>;
  /** Whether the export joins the source's vertices by faces of its own, even in place of missing ones. */
  readonly hasNewFaces: boolean;
  /** The export's area over the source's. */
  readonly areaRatio: number;
}

const mirrors = (m: Mat4): boolean => determinant(m) < 0;

function isClockwiseInWorld({ mesh, toWorld }: WeldedMesh, { exported, files }: Sides): boolean {
  const isPlacedMirrored = exported.isMirrored(mesh);
  const isFlipped = files.format.flipsMirroredFaces && (files.mirrored?.has(mesh.name) ?? isPlacedMirrored);
  // The export's world is a mirror image of the source's when just one of the two placements mirrors.
  return isFlipped !== (isPlacedMirrored !== mirrors(toWorld));
}

function areaOf(meshes: readonly Faces[]): number {
  let sum = 0;
  for (const faces of meshes) for (let at = 0; 3 * at < faces.triangles.length; at++) sum += areaAt(faces, at);
  return sum;
}

export function pairGroup(group: MeshGroup, boneOf: Int32Array, sides: Sides): PairedGroup {
  const { meshes, sources, exports, pointCount, distance } = pairVertices(group, boneOf, sides);
  const { size } = sides.tolerances;
  // Blender draws a mirrored object with its winding reversed, so that it still faces out.
  const own = sources.map((welded) => facesOf(welded, mirrors(welded.toWorld), size));
  const theirs = exports.map((welded) => facesOf(welded, isClockwiseInWorld(welded, sides), size));
  const surfaces = { sources: own, exports: theirs, pointCount };
  const [{ ofSource, ofExport }, wrongNormals] = [compareFaces(surfaces), compareNormals(surfaces)];
  // A rig document may leave out its faces. Then only those of a missing vertex are known to be missing.
  const listsFaces = (list: readonly Mesh[]): boolean => list.every(({ surface }) => surface.triangles);
  const knowsFaces = !sides.files.format.mayOmitFaces || listsFaces(group.exports);
  const gaps = own.map(({ mesh, points, triangles }): SurfaceGaps => {
    const lacksCorner = (face: number): boolean => [0, 1, 2].some((at) => points[triangles[3 * face + at]] === NONE);
    const absent = ofSource.absent.get(mesh) ?? [];
    return {
      mesh,
      missingVertices: points.includes(NONE) ? [...points.keys()].filter((vertex) => points[vertex] === NONE) : [],
      missingFaces: knowsFaces ? absent : absent.filter(lacksCorner),
      reversedFaces: ofSource.reversed.get(mesh) ?? [],
      wrongNormals: wrongNormals.get(mesh),
    };
  });
  const isWhole = meshes.every(({ strays }) => strays.length === 0) && ofSource.absent.size === 0;
  const extraFaces = isWhole && listsFaces(group.sources) ? ofExport.absent : new Map<Mesh, number[]>();
  const [hasNewFaces, areaRatio] = [ofExport.absent.size > 0, areaOf(theirs) / areaOf(own)];
  return { ...group, meshes, gaps, extraFaces, distance, hasNewFaces, areaRatio };
}

export const faceCount = ({ surface }: Mesh): number => (surface.triangles?.length ?? 0) / 3;

/** Whether faces are missing. Without a list of faces, any missing vertex may have had one. */
export const lacksFaces = ({ mesh, missingFaces, missingVertices }: SurfaceGaps): boolean =>
  (mesh.surface.triangles ? missingFaces : missingVertices).length > 0;

/** Whether the two sides have the same vertices and faces. */
export const hasSameFaces = ({ meshes, gaps, extraFaces }: PairedGroup): boolean =>
  meshes.every(({ strays }) => strays.length === 0) && !gaps.some(lacksFaces) && extraFaces.size === 0;
