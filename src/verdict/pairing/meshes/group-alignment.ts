// The places at which exporters usually put a mesh, from which `alignMesh` picks the one that fits.

import { isSingular } from "../../../core/math/axes.js";
import { IDENTITY, inverseOf, type Mat4, product, scaling } from "../../../core/math/matrix.js";
import { coordinateSystemOf, scaleOf } from "../../../core/model/coordinate-system.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Moment } from "../../../core/model/motion.js";
import { NONE } from "../../../core/model/skeleton.js";
import { weightedBones } from "../bind-pose.js";
import type { Sides } from "../sides.js";
import { alignMesh, type MeshAlignment } from "./alignment.js";
import { type PlacedMesh, VertexPool } from "./vertex-pool.js";
import { VertexSignatures } from "./vertex-signatures.js";

/** A pose other than the rest pose, in which the export may have been bound. */
export interface Binding {
  /** By bone, in the source's world. */
  readonly boneToWorld: ReadonlyMap<number, Mat4>;
  /** Set if it is a pose that Blender shows. */
  readonly moment?: Moment;
}

/** Exported meshes, and the source's meshes that their vertices may come from. */
export interface MeshGroup {
  readonly sources: readonly Mesh[];
  readonly exports: readonly Mesh[];
  /** Set if the sources were put in this pose, since the export is bound in it. */
  readonly binding?: Binding;
  /** Whether a vertex that has no partner at its place is paired by the faces around it. */
  readonly followsFaces?: boolean;
}

function sharedKeys({ sources, exports }: MeshGroup): Map<string, number> {
  const namesIn = (meshes: readonly Mesh[]): string[] =>
    meshes.flatMap((mesh) => mesh.shapeKeys.slice(1).map((key) => key.name));
  const exported = new Set(namesIn(exports));
  return new Map(namesIn(sources).flatMap((name, number) => (exported.has(name) ? [[name, number]] : [])));
}

export interface AlignedMesh extends MeshAlignment {
  /** By joint: from its bone's space to its own, which is what makes the two move the mesh alike. */
  readonly boneToJoint: ReadonlyMap<number, Mat4>;
}

/** Where the bone of a joint was when the source's meshes were bound to it, if the joint has one. */
type BoundAt = (joint: number) => Mat4 | undefined;

/** The usual matrices from an exported mesh's space to the source's world, the likeliest first. */
function placementsOf(mesh: Mesh, pool: VertexPool, boundAt: BoundAt, sides: Sides): Mat4[] {
  const { source, exported, exportToWorld: declared } = sides;
  const { parents } = exported.rig.skeleton;
  const [unit, [first], weighted] = [scaling(scaleOf(declared)), pool.meshes, weightedBones(exported.rig, [mesh])];
  const binds = [...exported.meshToBones(mesh)];
  const [joint = NONE, meshToJoint = IDENTITY] =
    binds.find(([each]) => boundAt(each) && (weighted.has(each) || !mesh.modifier)) ?? [];
  const boneToWorld = boundAt(joint);
  const through = (toWorld: Mat4 | undefined, axes: readonly Mat4[], fromMesh: Mat4): Mat4[] =>
    toWorld ? axes.map((each) => product(toWorld, each, fromMesh)) : [];
  const throughBone = through(boneToWorld, [unit, declared, IDENTITY], meshToJoint);
  const own = first.toWorld;
  const local = [product(own, declared), product(own, unit), product(source.armatureToWorld, declared)];
  const placed = product(declared, exported.meshToWorld(mesh));
  const [[holder, meshToHolder] = [NONE, IDENTITY]] = binds;
  // While the mesh's own joint has no bone, the nodes above that joint are tried, the nearest first.
  const above: number[] = [];
  for (let node = parents[holder] ?? NONE; !boneToWorld && node !== NONE; node = parents[node]) above.push(node);
  const meshTo = (node: number): Mat4 =>
    product(inverseOf(exported.restToWorld(node)), exported.restToWorld(holder), meshToHolder);
  if (mesh.modifier) {
    // A source that has inverse binds came from a file too, and is likely to have kept its space.
    const ownSpace = mesh.inverseBinds && first.mesh.inverseBinds ? [local[0]] : [];
    // An armature with root motion may be exported elsewhere than it was saved, and any of those nodes may be it.
    const inArmature = above.flatMap((node) => through(source.armatureToWorld, [declared, unit], meshTo(node)));
    return [...ownSpace, placed, declared, ...throughBone, ...local, own, ...inArmature];
  }
  // A rigid mesh whose own node is animated, and so is a joint without a bone, lies under the nearest that has one.
  const carrier = above.find(boundAt);
  const underJoint = carrier === undefined ? [] : through(boundAt(carrier), [unit, declared], meshTo(carrier));
  // A joint's default pose may be its bone's rest, with the axes perhaps in another order.
  const boneToJoint = boneToWorld && product(inverseOf(product(declared, exported.restToWorld(joint))), boneToWorld);
  const isAtRest = boneToJoint && coordinateSystemOf(boneToJoint, pool.size / scaleOf(boneToWorld));
  return [...(isAtRest ? [placed] : []), ...throughBone, ...underJoint, placed, ...local, declared, own];
}

/** The vertices of the group's sources, and where each of its exported meshes lies among them. */
export function alignGroup(group: MeshGroup, boneOf: Int32Array, sides: Sides): [VertexPool, AlignedMesh[]] {
  const { source, exported, tolerances } = sides;
  const keys = sharedKeys(group);
  const bound = new Map(group.binding?.boneToWorld);
  const sources = group.sources.map((mesh): PlacedMesh => {
    const toWorld = source.meshToWorld(mesh);
    for (const [bone, meshToBone] of mesh.inverseBinds ? source.meshToBones(mesh) : [])
      if (!bound.has(bone)) bound.set(bone, product(toWorld, inverseOf(meshToBone)));
    return { mesh, toWorld, signatures: new VertexSignatures(mesh, source, undefined, keys) };
  });
  const pool = new VertexPool(sources, tolerances.size || 1);
  const boundAt: BoundAt = (joint) =>
    boneOf[joint] >= 0 ? (bound.get(boneOf[joint]) ?? source.restToWorld(boneOf[joint])) : undefined;
  const aligned = group.exports.map((mesh) => {
    const [toWorld, ...others] = placementsOf(mesh, pool, boundAt, sides).filter((each) => !isSingular(each));
    const signatures = new VertexSignatures(mesh, exported, (joint) => boneOf[joint], keys);
    const alignment = alignMesh({ mesh, signatures, toWorld }, others, pool, sides);
    const worldToMesh = inverseOf(alignment.placed.toWorld);
    const entries = [...(mesh.modifier ? exported.meshToBones(mesh) : [])]
      .filter(([joint]) => boneOf[joint] !== NONE)
      .map(([joint, meshToJoint]) => [joint, product(meshToJoint, worldToMesh, boundAt(joint) as Mat4)] as const);
    return { ...alignment, boneToJoint: new Map(entries.filter(([, matrix]) => !isSingular(matrix))) };
  });
  return [pool, aligned];
}
