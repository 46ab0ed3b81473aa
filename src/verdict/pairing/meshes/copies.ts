// Blender writes an object again for each scene and each collection instance that holds it, under the same name.

import { vec3 } from "gl-matrix";
import { product } from "../../../core/math/matrix.js";
import { placeOf } from "../../../core/math/signed-axes.js";
import { type Mesh, totalVertices } from "../../../core/model/mesh.js";
import { NONE } from "../../../core/model/skeleton.js";
import { outsideScene, type Sides } from "../sides.js";

function isCopy(a: Mesh, b: Mesh): boolean {
  const [faces = [], others = []] = [a.surface.triangles, b.surface.triangles];
  const isAlike = a.vertexCount === b.vertexCount && faces.length === others.length;
  return isAlike && (faces === others || faces.every((v, i) => v === others[i]));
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

/** Props are tried as parts of the rig up to this many times its vertices, which an exporter may split. */
const PROPS_TRIED = 8;
const FEWEST_VERTICES_TRIED = 50_000;

/** A level has thousands of meshes that nothing moves. Only those nearest to one of the rig's may be it, renamed. */
export function withoutFarProps(meshes: readonly Mesh[], { source, exported, exportToWorld }: Sides): Mesh[] {
  let room = Math.max(FEWEST_VERTICES_TRIED, PROPS_TRIED * totalVertices(source.rig.meshes));
  if (totalVertices(meshes) <= room) return [...meshes];
  const origins = source.rig.meshes.map((mesh) => placeOf(source.meshToWorld(mesh)));
  const props = meshes
    .filter((mesh) => !mesh.modifier && exported.carrierOf(mesh) === NONE)
    .map((mesh) => ({ mesh, origin: placeOf(product(exportToWorld, exported.meshToWorld(mesh))) }))
    .map(({ mesh, origin }) => ({
      mesh,
      apart: origins.reduce((least, each) => Math.min(least, vec3.distance(each, origin)), Infinity),
    }))
    .sort((a, b) => a.apart - b.apart);
  const far = new Set<Mesh>();
  for (const { mesh } of props) {
    if (room < 0) far.add(mesh);
    room -= mesh.vertexCount;
  }
  return meshes.filter((mesh) => !far.has(mesh));
}
