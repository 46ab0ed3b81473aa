// How the export binds each of the source's vertex groups: to which joint, and with which inverse bind matrix.

import { longestAxis } from "../../../core/math/axes.js";
import { createMatrixList, inverseOf, type Mat4, product } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { matrixDistance } from "../../../runtime/compare/differences.js";
import { deformingGroups, weightTotals } from "../../../runtime/skin/vertex-weights.js";
import type { PairedMesh, VertexPairs } from "../../pairing/meshes/pair-vertices.js";
import { cached } from "../cached.js";
import type { ExportedFile } from "./exported-file.js";

export interface Binding {
  /** The source's vertex group, and the bone that it names. */
  readonly group: number;
  readonly bone: number;
  /** The bone whose joint the export gives the group's weights to. */
  readonly boundTo: number;
  /** The inverse bind matrix that the file has for those weights. */
  readonly stored: Mat4;
}

export interface ExportedSkin {
  readonly mesh: Mesh;
  readonly bindings: readonly Binding[];
  /** For each bone that has a joint, the inverse bind matrix that the file should have. */
  readonly wanted: ReadonlyMap<number, Mat4>;
  /** From the source mesh's space to the exported mesh's. */
  readonly toExported: Mat4;
  /** Whether two inverse bind matrices are the same, to within the tolerance. */
  isSame(a: Mat4, b: Mat4): boolean;
}

/** Weights that were cut to four and normalised again still agree this well. */
const SAME_WEIGHT = 0.05;

/** For each of the source's groups, how much of its weight each exported group has on the same vertices. */
function sharedWeights(rig: Rig, exported: Mesh, { source, own, partners }: VertexPairs): Map<number, number>[] {
  const shared = source.groupNames.map(() => new Map<number, number>());
  const totals = weightTotals(rig, source);
  const [ours, theirs] = [source.weights, exported.weights];
  for (let pair = 0; pair < own.length; pair++) {
    const [vertex, partner] = [own[pair], partners[pair]];
    for (let i = ours.offsets[partner]; i < ours.offsets[partner + 1]; i++) {
      const [weight, byGroup] = [ours.values[i] / totals[partner], shared[ours.groups[i]]];
      for (let j = theirs.offsets[vertex]; weight > SAME_WEIGHT && j < theirs.offsets[vertex + 1]; j++) {
        if (Math.abs(weight - theirs.values[j]) < SAME_WEIGHT)
          byGroup.set(theirs.groups[j], (byGroup.get(theirs.groups[j]) ?? 0) + weight);
      }
    }
  }
  return shared;
}

function skinOf(file: ExportedFile, { mesh: exported, toWorld }: PairedMesh, pairs: VertexPairs): ExportedSkin {
  const { source, jointOf, tolerances } = file.pairing;
  const mesh = pairs.source;
  const toExported = product(inverseOf(toWorld), source.meshToWorld(mesh));
  const meshToBones = source.meshToBones(mesh);
  const wanted = new Map(
    file.system.bones.map(({ bone, boneToJoint }) => {
      const own = meshToBones.get(bone);
      const toBone = own ? product(own, inverseOf(toExported)) : product(inverseOf(source.restToWorld(bone)), toWorld);
      return [bone, product(boneToJoint, toBone)];
    }),
  );
  const deforms = deformingGroups(source.rig, mesh);
  const meshToJoints = file.pairing.exported.meshToBones(exported);
  const bindings = sharedWeights(source.rig, exported, pairs).flatMap((byGroup, group): Binding[] => {
    const bone = mesh.groupBones[group];
    if (!deforms[group]) return [];
    const own = exported.groupBones.indexOf(jointOf[bone]);
    const [most, weight] = [...byGroup].reduce((a, b) => (b[1] > a[1] ? b : a), [own, 0]);
    const joint = exported.groupBones[(byGroup.get(own) ?? 0) >= 0.9 * weight ? own : most];
    const [boundTo, stored] = [jointOf.indexOf(joint), meshToJoints.get(joint)];
    return stored && boundTo !== NONE ? [{ group, bone, boundTo, stored }] : [];
  });
  const isSame = (a: Mat4, b: Mat4): boolean => {
    const [first, second] = [a, b].map((inverseBind) => product(toWorld, inverseOf(inverseBind)));
    return matrixDistance(first, second, longestAxis(first), tolerances.rotationRadius) <= file.tolerance;
  };
  return { mesh, bindings, wanted, toExported, isSame };
}

/** One for each skinned mesh of the source that is skinned in the export too. */
export const skinsOf = cached((file: ExportedFile): ExportedSkin[] =>
  file.pairing.source.rig.meshes.flatMap((mesh) => {
    const paired = file.exportsOf(mesh).find((each) => each.mesh.modifier);
    const pairs = paired?.pairs.find(({ source }) => source.index === mesh.index);
    return mesh.modifier && paired && pairs ? skinOf(file, paired, pairs) : [];
  }),
);

/** A `rig` stage that binds the meshes of these skins as the export does. */
export function boundAsExported({ system, pairing }: ExportedFile, skins: readonly ExportedSkin[]): (rig: Rig) => Rig {
  const jointToBone = new Map(system.bones.map(({ bone, boneToJoint }) => [bone, inverseOf(boneToJoint)]));
  const deforms = pairing.source.rig.skeleton.deforms.slice();
  const changes = new Map(
    skins.map(({ mesh, bindings, toExported }) => {
      const groupBones = new Int32Array(mesh.groupBones.length).fill(NONE);
      const inverseBinds = createMatrixList(groupBones.length);
      for (const { group, boundTo, stored } of bindings) {
        groupBones[group] = boundTo;
        deforms[boundTo] = 1;
        inverseBinds.at[group].set(product(jointToBone.get(boundTo) as Mat4, stored, toExported));
      }
      return [mesh.index, { groupBones, inverseBinds }];
    }),
  );
  return (rig) => ({
    ...rig,
    skeleton: { ...rig.skeleton, deforms },
    meshes: rig.meshes.map((mesh) => ({ ...mesh, ...changes.get(mesh.index) })),
  });
}
