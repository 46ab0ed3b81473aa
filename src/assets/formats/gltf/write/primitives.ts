// A mesh as glTF has it: a primitive for each material, and a vertex for each position, normal and UV.

import { NONE } from "../../../../core/model/skeleton.js";
import type { BakedMesh } from "../../../bake/scene.js";
import { type SplitVertices, splitVertices } from "../../../bake/vertex-normals.js";

export interface Primitive {
  /** For each of its vertices, the mesh's vertex, and the one that has its normal. */
  readonly vertices: Uint32Array;
  readonly shadedVertices: Uint32Array;
  /** None for a mesh without triangles, which becomes points. */
  readonly indices?: Uint32Array;
  readonly uvs?: Float32Array;
  readonly material?: string;
}

/** The triangles of each material, in the order of the materials. */
function byMaterial({ triangleMaterials }: BakedMesh, triangles: Uint32Array): [number, Uint32Array][] {
  if (!triangleMaterials) return [[0, triangles]];
  const cornersOf = new Map<number, number[]>();
  for (const [triangle, material] of triangleMaterials.entries()) {
    const corners = cornersOf.get(material) ?? [];
    cornersOf.set(material, corners);
    corners.push(triangles[3 * triangle], triangles[3 * triangle + 1], triangles[3 * triangle + 2]);
  }
  return [...cornersOf].sort(([a], [b]) => a - b).map(([material, corners]) => [material, Uint32Array.from(corners)]);
}

/** Vertices keep their order. Those that no triangle uses go with the first primitive. */
export function primitivesOf(mesh: BakedMesh, shaded: SplitVertices): Primitive[] {
  if (shaded.triangles.length === 0) return [{ vertices: shaded.sources, shadedVertices: shaded.sources }];
  const mapped = mesh.uvs && splitVertices(shaded.sources.length, shaded.triangles, mesh.uvs, 2, 0);
  const { triangles, sources } = mapped ?? shaded;
  const isUsed = new Uint8Array(sources.length);
  for (const vertex of triangles) isUsed[vertex] = 1;
  const places = new Int32Array(sources.length).fill(NONE);

  return byMaterial(mesh, triangles).map(([material, corners], index) => {
    const found: number[] = [];
    for (let vertex = 0; index === 0 && vertex < isUsed.length; vertex++) if (!isUsed[vertex]) found.push(vertex);
    for (const vertex of corners) if (places[vertex] === NONE) places[vertex] = found.push(vertex);
    const used = Uint32Array.from(found).sort();
    for (let place = 0; place < used.length; place++) places[used[place]] = place;
    const indices = corners.map((vertex) => places[vertex]);
    for (const vertex of used) places[vertex] = NONE;

    const shadedVertices = mapped ? used.map((vertex) => mapped.sources[vertex]) : used;
    // glTF counts v down from the top.
    const uvs =
      mapped &&
      new Float32Array(2 * used.length).map((_, i) =>
        i % 2 === 0 ? mapped.values[2 * used[i >> 1]] : 1 - mapped.values[2 * used[i >> 1] + 1],
      );
    const vertices = shadedVertices.map((vertex) => shaded.sources[vertex]);
    return { vertices, shadedVertices, indices, uvs, material: mesh.materials?.[material] };
  });
}
