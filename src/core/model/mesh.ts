import type { DocumentMesh } from "../../../schemas/objects.js";
import type { Floats } from "../../../schemas/values.js";
import type { MatrixList } from "../math/matrix.js";

/** Vertex `v` has the entries from `offsets[v]` up to `offsets[v + 1]`, as the document gave them: not normalised. */
export interface Weights {
  readonly offsets: Uint32Array;
  readonly groups: Uint32Array;
  readonly values: Float32Array;
}

/** The vertices that a shape key moves, rising, and a vector for each of them. */
export interface KeyOffsets {
  readonly vertices: Uint32Array;
  readonly vectors: Float32Array;
}

export interface ShapeKey {
  readonly name: string;
  /** From its relative key, before its mask. */
  readonly offsets: KeyOffsets;
  /** Where its value is in the frame state's channels. */
  readonly slot: number;
  /** An index into the mesh's shape keys. */
  readonly relativeKey: number;
  /** The group that masks it, or NONE. */
  readonly group: number;
  readonly muted: boolean;
  /** The bounds of its value; infinite where the document gives none. */
  readonly min: number;
  readonly max: number;
}

export interface ArmatureModifier {
  readonly usesGroups: boolean;
  readonly usesEnvelopes: boolean;
  readonly preservesVolume: boolean;
  /** For each vertex, how far it goes from its linear place to the one that preserves volume. Default: all the way. */
  readonly volumeShares?: ArrayLike<number>;
  /** Whether a joint's scale is parted from its rotation at the mesh's origin, as Maya does, and not at the joint. */
  readonly scalesInMeshSpace?: boolean;
  /** The group that blends from the input to the result, or NONE. */
  readonly maskGroup: number;
  readonly invertsMask: boolean;
}

/** The faces and what is drawn on them. Evaluation does not read it. */
export type Surface = Pick<
  DocumentMesh,
  "triangles" | "corner_normals" | "uvs" | "materials" | "triangle_materials" | "omitted"
>;

export function surfaceFields({
  triangles,
  corner_normals,
  uvs,
  materials,
  triangle_materials,
  omitted,
}: Surface): Surface {
  return { corner_normals, triangles, uvs, materials, omitted, triangle_materials };
}

export interface Mesh {
  readonly name: string;
  /** Its index among the rig's meshes. */
  readonly index: number;
  /** Its placement: an index into the rig's objects. */
  readonly object: number;
  readonly vertexCount: number;
  /** While every shape key is at zero. */
  readonly positions: Float32Array;
  readonly normals: Float32Array | undefined;
  /** What it was compiled from. */
  readonly entry: DocumentMesh;
  readonly surface: Surface;
  readonly weights: Weights;
  readonly groupNames: readonly string[];
  /** The bone that each group names, deforming or not, or NONE. */
  readonly groupBones: Int32Array;
  /** For each group, from mesh space to bone space. They replace both the rest and the mesh's placement. */
  readonly inverseBinds: MatrixList | undefined;
  /** A rigid mesh has none. */
  readonly modifier: ArmatureModifier | undefined;
  /** The first is the basis, which moves nothing. */
  readonly shapeKeys: readonly ShapeKey[];
}

export const totalVertices = (meshes: readonly Mesh[]): number =>
  meshes.reduce((sum, mesh) => sum + mesh.vertexCount, 0);

function swapCorners<List extends Uint32Array | Floats>(corners: List, width: number): List {
  const swapped = corners.slice() as List;
  for (let second = width; second < corners.length; second += 3 * width) {
    for (let i = 0; i < width; i++) {
      swapped[second + i] = corners[second + width + i];
      swapped[second + width + i] = corners[second + i];
    }
  }
  return swapped;
}

/** The same triangles, facing the other way. */
export function reversedWinding({ triangles, uvs, corner_normals }: Surface): Surface {
  return {
    ...(triangles && { triangles: swapCorners(triangles, 1) }),
    ...(uvs && { uvs: swapCorners(uvs, 2) }),
    ...(corner_normals && { corner_normals: swapCorners(corner_normals, 3) }),
  };
}
