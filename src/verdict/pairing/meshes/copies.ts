// Blender writes an object again for each scene and each collection instance that holds it, under the same name.
import { vec3 } from "gl-matrix";
import { product } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { outsideScene, type Sides } from "../sides.js";

function isCopy(a: Mesh, b: Mesh): boolean {
  const [faces = [], others = []] = [a.surface.triangles, b.surface.triangles];
  return a.vertexCount === b.vertexCount && faces.length === others.length && faces.every((v, i) => v === others[i]);
}

/** Of the exported meshes with the name of `own`, leaves out a copy of one that is in the scene and nearer to `own`. */
export function withoutCopies(own: Mesh, named: readonly Mesh[], sides: Sides): Mesh[] {
  if (named.length < 2) return [...named];
  const { source, exported, exportToWorld, tolerances } = sides;
  const outside = outsideScene("mesh", sides);
  const origin = source.meshToWorld(own).subarray(12, 15);
  const distances = named.map((mesh) =>
    outside.has(mesh.name)
      ? Infinity
      : vec3.distance(origin, product(exportToWorld, exported.meshToWorld(mesh)).subarray(12, 15)),
  );
  const nearest = distances.reduce((best, distance, at) => (distance < distances[best] ? at : best), 0);
  return named.filter(
    (mesh, at) => distances[at] <= distances[nearest] + tolerances.tolerance || !isCopy(mesh, named[nearest]),
  );
}
