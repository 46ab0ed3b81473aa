// Where a rig's meshes and bones lie when nothing deforms: the same questions for the source and for its export.

import { holdingBone } from "../../assets/hitboxes/skin.js";
import { isSingular } from "../../core/math/axes.js";
import { determinant, IDENTITY, inverseOf, type Mat4, product } from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { restMeshToWorld, restPose } from "../../runtime/pose/rest.js";

export class BindPose {
  readonly #rest: Pose;

  constructor(readonly rig: Rig) {
    this.#rest = restPose(rig);
  }

  get armatureToWorld(): Mat4 {
    return this.#rest.objectToWorld.at[ARMATURE];
  }

  restToWorld(bone: number): Mat4 {
    return product(this.armatureToWorld, this.rig.skeleton.restToArmature.at[bone]);
  }

  /** A mesh that is scaled to nothing is taken in its own space, where its vertices are still apart. */
  meshToWorld(mesh: Mesh): Mat4 {
    const placed = restMeshToWorld(this.#rest, mesh);
    return isSingular(placed) ? IDENTITY : placed;
  }

  isMirrored(mesh: Mesh): boolean {
    return determinant(this.meshToWorld(mesh)) < 0;
  }

  /** The bone that carries a rigid mesh, or NONE. */
  carrierOf(mesh: Mesh): number {
    return mesh.modifier ? NONE : holdingBone(this.rig, mesh.object);
  }

  /** The inverse bind of each bone that can move the mesh. */
  meshToBones(mesh: Mesh): Map<number, Mat4> {
    const bones = mesh.modifier ? [...mesh.groupBones] : [this.carrierOf(mesh)];
    const meshToWorld = this.meshToWorld(mesh);
    const inverseBind = (bone: number, group: number): Mat4 =>
      (mesh.modifier && mesh.inverseBinds?.at[group]) || product(inverseOf(this.restToWorld(bone)), meshToWorld);
    return new Map(bones.flatMap((bone, group) => (bone === NONE ? [] : [[bone, inverseBind(bone, group)]])));
  }
}

/** The bones that move at least one vertex through its groups. */
export function weightedBones({ skeleton }: Rig, meshes: readonly Mesh[]): Set<number> {
  const weighted = new Set<number>();
  for (const { weights, groupBones, modifier } of meshes) {
    if (!modifier?.usesGroups) continue;
    const used = new Uint8Array(groupBones.length);
    for (let i = 0; i < weights.values.length; i++) if (weights.values[i] > 0) used[weights.groups[i]] = 1;
    for (const [group, bone] of groupBones.entries()) if (used[group] && skeleton.deforms[bone]) weighted.add(bone);
  }
  return weighted;
}
