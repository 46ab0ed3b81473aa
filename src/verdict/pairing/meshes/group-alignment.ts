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
import type { PlacedMesh } from "./placed-mesh.js";
import { VertexPool } from "./vertex-pool.js";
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

/** How far a vertex's partner may be, as a share of the rig's size. */
const REACH = 1e-3;

export const pairingRadius = ({ tolerances: { tolerance, size } }: Pick<Sides, "tolerances">): number =>
  Math.max(tolerance, REACH * (size || 1));

function sharedKeys({ sources, exports }: MeshGroup): Map<string, number> {
  const namesIn = (meshes: readonly Mesh[]): string[] =>
    meshes.flatMap((mesh) => mesh.shapeKeys.slice(1).map((key) => key.name));
  const exported = new Set(namesIn(exports));
  return new Map(namesIn(sources).flatMap((name, number) => (exported.has(name) ? [[name, number]] : [])));
}

/** Finds where each exported mesh of a group lies among the source's. */
export class GroupAlignment {
  readonly pool: VertexPool;
  readonly #keys: Map<string, number>;
  /** Where each bone was when the source's meshes were bound to it. */
  readonly #boundAt = new Map<number, Mat4>();

  constructor(
    group: MeshGroup,
    private readonly boneOf: Int32Array,
    private readonly sides: Sides,
    byBone: Float64Array,
  ) {
    const { source, tolerances } = sides;
    this.#keys = sharedKeys(group);
    for (const [bone, boneToWorld] of group.binding?.boneToWorld ?? []) this.#boundAt.set(bone, boneToWorld);
    const placed = group.sources.map((mesh): PlacedMesh => {
      const toWorld = source.meshToWorld(mesh);
      for (const [bone, meshToBone] of mesh.inverseBinds ? source.meshToBones(mesh) : []) {
        if (!this.#boundAt.has(bone)) this.#boundAt.set(bone, product(toWorld, inverseOf(meshToBone)));
      }
      return { mesh, toWorld, signatures: new VertexSignatures(mesh, source, (bone) => bone, this.#keys) };
    });
    this.pool = new VertexPool(placed, tolerances.size || 1, byBone);
  }

  #boneToWorld(joint: number): Mat4 {
    const bone = this.boneOf[joint];
    return this.#boundAt.get(bone) ?? this.sides.source.restToWorld(bone);
  }

  /** Whether a joint's default pose is its bone's rest, with the axes perhaps in another order. */
  #isAtRest(joint: number): boolean {
    const { exported, exportToWorld } = this.sides;
    const boneToWorld = this.#boneToWorld(joint);
    const boneToJoint = product(inverseOf(product(exportToWorld, exported.restToWorld(joint))), boneToWorld);
    return coordinateSystemOf(boneToJoint, this.pool.size / scaleOf(boneToWorld)) !== undefined;
  }

  /** The usual matrices from an exported mesh's space to the source's world, the likeliest first. */
  #placementsOf(mesh: Mesh): Mat4[] {
    const { source, exported, exportToWorld: declared } = this.sides;
    const weighted = weightedBones(exported.rig, [mesh]);
    const [joint, meshToJoint] =
      [...exported.meshToBones(mesh)].find(
        ([each]) => this.boneOf[each] !== NONE && (weighted.has(each) || !mesh.modifier),
      ) ?? [];
    const unit = scaling(scaleOf(declared));
    const throughBone =
      joint === undefined || !meshToJoint
        ? []
        : [unit, declared, scaling(1)].map((axes) => product(this.#boneToWorld(joint), axes, meshToJoint));
    const own = this.pool.meshes[0].toWorld;
    const local = [product(own, declared), product(own, unit), product(source.armatureToWorld, declared)];
    const placed = product(declared, exported.meshToWorld(mesh));
    if (!mesh.modifier) {
      const first = joint !== undefined && this.#isAtRest(joint) ? [placed] : [];
      return [
        ...first,
        ...throughBone,
        ...this.#placementsUnderJoint(mesh, [unit, declared]),
        ...local,
        placed,
        declared,
        own,
      ];
    }
    // A source that has inverse binds came from a file too, and is likely to have kept its space.
    const ownSpace = mesh.inverseBinds && this.pool.meshes[0].mesh.inverseBinds ? [local[0]] : [];
    const inArmature = joint === undefined ? this.#placementsInArmature(mesh, [declared, unit]) : [];
    return [...ownSpace, mesh.inverseBinds ? declared : placed, ...throughBone, ...local, placed, own, ...inArmature];
  }

  /** A rigid mesh whose own node is animated, and so is a joint without a bone, lies under the nearest that has one. */
  #placementsUnderJoint(mesh: Mesh, axes: readonly Mat4[]): Mat4[] {
    const { exported } = this.sides;
    const carrier = exported.carrierOf(mesh);
    let joint = carrier;
    while (joint !== NONE && this.boneOf[joint] === NONE) joint = exported.rig.skeleton.parents[joint];
    if (joint === NONE || joint === carrier) return [];
    const meshToJoint = product(inverseOf(exported.restToWorld(joint)), exported.meshToWorld(mesh));
    return axes.map((each) => product(this.#boneToWorld(joint), each, meshToJoint));
  }

  /**
   * An armature with root motion may be exported elsewhere than it was saved. While no joint has a bone, any node above
   * the skin's joints may be that armature.
   */
  #placementsInArmature(mesh: Mesh, axes: readonly Mat4[]): Mat4[] {
    const { source, exported } = this.sides;
    const { parents } = exported.rig.skeleton;
    const [[joint, meshToJoint] = [NONE, IDENTITY]] = exported.meshToBones(mesh);
    const placements: Mat4[] = [];
    for (let node = parents[joint] ?? NONE; node !== NONE; node = parents[node]) {
      const meshToNode = product(inverseOf(exported.restToWorld(node)), exported.restToWorld(joint), meshToJoint);
      placements.push(...axes.map((each) => product(source.armatureToWorld, each, meshToNode)));
    }
    return placements;
  }

  align(mesh: Mesh): MeshAlignment {
    const { exported, exportToWorld } = this.sides;
    const [toWorld, ...others] = this.#placementsOf(mesh).filter((each) => !isSingular(each));
    const signatures = new VertexSignatures(mesh, exported, (joint) => this.boneOf[joint], this.#keys);
    return alignMesh({ mesh, signatures, toWorld }, others, exportToWorld, this.pool, pairingRadius(this.sides));
  }

  boneToJoints({ mesh, toWorld }: PlacedMesh): Map<number, Mat4> {
    const worldToMesh = inverseOf(toWorld);
    const entries = [...(mesh.modifier ? this.sides.exported.meshToBones(mesh) : [])]
      .filter(([joint]) => this.boneOf[joint] !== NONE)
      .map(([joint, meshToJoint]) => [joint, product(meshToJoint, worldToMesh, this.#boneToWorld(joint))] as const);
    return new Map(entries.filter(([, matrix]) => !isSingular(matrix)));
  }
}
