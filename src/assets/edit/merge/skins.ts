// Binds a part's skinned meshes to the merged skeleton.
import type { DocumentMesh } from "../../../../schemas/objects.js";
import { IDENTITY, isSameMatrix, type Mat4, product, toRows } from "../../../core/math/matrix.js";
import type { Pose } from "../../../core/model/frame.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import { AMBIGUOUS, NONE } from "../../../core/model/skeleton.js";
import { meshToArmatureIn } from "../../bake/binding.js";
import { NamePool } from "../../document/names.js";
import type { MergedBone } from "./bones.js";

export interface PartBinding {
  readonly rig: Rig;
  readonly part: Rig;
  readonly partRest: Pose;
  readonly mergedBones: readonly MergedBone[];
  readonly sharesRests: boolean;
}

/** A vertex group, and the merged bone that it deforms by, if any. */
interface Group {
  readonly name: string;
  readonly merged: MergedBone | undefined;
  readonly meshToBone: Mat4;
}

function ownGroups({ part, partRest, mergedBones }: PartBinding, mesh: Mesh): Group[] {
  const meshToArmature = meshToArmatureIn(partRest, mesh);
  const { armatureToRest, deforms } = part.skeleton;
  return mesh.groupNames.map((name, group) => {
    const bone = mesh.groupBones[group];
    const meshToBone = mesh.inverseBinds?.at[group] ?? product(armatureToRest.at[bone] ?? IDENTITY, meshToArmature);
    return { name, merged: deforms[bone] ? mergedBones[bone] : undefined, meshToBone };
  });
}

/** Where the rig's names repeat they cannot name groups, so group `i` is bone `i`, and groups without a bone go. */
function numbered(entry: DocumentMesh, groups: readonly Group[]): DocumentMesh {
  const count = groups.reduce((most, { merged }) => Math.max(most, (merged?.position ?? 0) + 1), 0);
  const binds = Array.from({ length: count }, () => toRows(IDENTITY));
  for (const { merged, meshToBone } of groups) if (merged) binds[merged.position] = toRows(meshToBone);
  const given = entry.weights;
  const weights = given && {
    counts: given.counts,
    groups: given.groups.map((group) => groups[group].merged?.position ?? 0),
    values: given.values.map((value, i) => (groups[given.groups[i]].merged ? value : 0)),
  };
  return { ...entry, vertex_groups: undefined, weights, inverse_bind_matrices: binds };
}

/** Whether each paired bone rests just where its partner does. */
export function restsAgree(rig: Rig, part: Rig, mergedBones: readonly MergedBone[]): boolean {
  const [ours, theirs] = [rig.skeleton.restToArmature.at, part.skeleton.restToArmature.at];
  return mergedBones.every(({ partner }, bone) => partner === NONE || isSameMatrix(ours[partner], theirs[bone], 1e-6));
}

/** The mesh keeps the binding that it had in the part: as inverse binds, unless the rig's rests say the same. */
export function rebound(
  binding: PartBinding,
  mesh: Mesh,
  entry: DocumentMesh,
  boneNames: readonly string[],
): DocumentMesh {
  const { rig, sharesRests } = binding;
  const groups = ownGroups(binding, mesh);
  if (groups.some(({ merged }) => merged && rig.skeleton.lookup.find(merged.name) === AMBIGUOUS))
    return numbered(entry, groups);

  // A group that moved nothing in the part must not come to name a bone of the rig.
  const pool = new NamePool(boneNames);
  const names = groups.map(({ name, merged }) => merged?.name ?? pool.claim(name));
  const newNames = new Map(mesh.groupNames.map((name, group) => [name, names[group]]));
  const renamed = <Masked extends { vertex_group?: string }>(masked: Masked): Masked =>
    masked.vertex_group ? { ...masked, vertex_group: newNames.get(masked.vertex_group) ?? "" } : masked;
  return {
    ...entry,
    vertex_groups: names,
    inverse_bind_matrices: sharesRests
      ? entry.inverse_bind_matrices
      : groups.map(({ meshToBone }) => toRows(meshToBone)),
    modifier: entry.modifier && renamed(entry.modifier),
    shape_keys: entry.shape_keys?.map(renamed),
  };
}
