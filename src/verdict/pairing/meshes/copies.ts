// Blender writes an object again for each scene and each collection instance that holds it, under the same name.

import { leastBy } from "../../../core/math/lists.js";
import type { Mat4 } from "../../../core/math/matrix.js";
import { type Mesh, totalVertices } from "../../../core/model/mesh.js";
import { NONE } from "../../../core/model/skeleton.js";
import { distanceAt } from "../../../runtime/compare/differences.js";
import { outsideScene, placeInFile, type Sides } from "../sides.js";

function isCopy(a: Mesh, b: Mesh): boolean {
  const [faces = [], others = []] = [a.surface.triangles, b.surface.triangles];
  const isAlike = a.vertexCount === b.vertexCount && faces.length === others.length;
  return isAlike && (faces === others || faces.every((v, i) => v === others[i]));
}

/** Of the exported meshes with the name of `own`, leaves out a copy of one that is in the scene and nearer to `own`. */
export function withoutCopies(own: Mesh, named: readonly Mesh[], sides: Sides): Mesh[] {
  if (named.length < 2) return [...named];
  const outside = outsideScene("mesh", sides);
  const apart = (mesh: Mesh): number =>
    outside.has(mesh.name) ? Infinity : distanceAt(sides.source.meshToWorld(own), placeInFile(mesh, sides), 12);
  const nearest = leastBy(named, apart);
  return named.filter((mesh) => apart(mesh) <= apart(nearest) + sides.tolerances.tolerance || !isCopy(mesh, nearest));
}

/** Props are tried as parts of the rig up to this many times its vertices, which an exporter may split. */
const PROPS_TRIED = 8;
const FEWEST_VERTICES_TRIED = 50_000;

/** A level has thousands of meshes that nothing moves. Only those nearest to one of the rig's may be it, renamed. */
export function withoutFarProps(meshes: readonly Mesh[], sides: Sides): Mesh[] {
  const { source, exported } = sides;
  let room = Math.max(FEWEST_VERTICES_TRIED, PROPS_TRIED * totalVertices(source.rig.meshes));
  if (totalVertices(meshes) <= room) return [...meshes];
  const own = source.rig.meshes.map((mesh) => source.meshToWorld(mesh));
  const apart = (placed: Mat4): number =>
    own.reduce((least, m) => Math.min(least, distanceAt(m, placed, 12)), Infinity);
  const props = meshes
    .filter((mesh) => !mesh.modifier && exported.carrierOf(mesh) === NONE)
    .map((mesh) => ({ mesh, distance: apart(placeInFile(mesh, sides)) }))
    .sort((a, b) => a.distance - b.distance);
  const far = new Set<Mesh>();
  for (const { mesh } of props) {
    if (room < 0) far.add(mesh);
    room -= mesh.vertexCount;
  }
  return meshes.filter((mesh) => !far.has(mesh));
}
