import type { DocumentMesh, MeshGeometry } from "../../../schemas/objects.js";

/** The mesh with other vertices and faces. It keeps its placement and skinning, and loses what described the old ones. */
export function withGeometry(mesh: DocumentMesh, geometry: MeshGeometry): DocumentMesh {
  const { triangles, corner_normals, uvs, materials, triangle_materials, ...withoutFaces } = mesh;
  const { normals, vertex_groups, weights, shape_keys, stack, ...kept } = withoutFaces;
  return { ...kept, ...geometry };
}
