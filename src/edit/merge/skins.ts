// Binds a part's skinned meshes to the merged skeleton.
import type { DocumentMesh } from "../../../schemas/objects.js";
import { IDENTITY, inverseOf, type Mat4, product, toRows } from "../../math/matrix.js";
import type { Pose } from "../../model/frame.js";
import type { Mesh } from "../../model/mesh.js";
import { ARMATURE, type Rig } from "../../model/rig.js";
import { AMBIGUOUS, NONE } from "../../model/skeleton.js";
import { bindMesh } from "../bake/binding.js";
import { NamePool } from "../names.js";
import type { Seat } from "./bones.js";

export interface Joining {
  readonly rig: Rig;
  readonly part: Rig;
  readonly partRest: Pose;
  readonly seats: readonly Seat[];
}

/** A vertex group, and the seat of the bone that it deforms by, if any. */
interface Group {
  readonly name: string;
  readonly seat: Seat | undefined;
  readonly meshToBone: Mat4;
}

function ownGroups({ part, partRest, seats }: Joining, mesh: Mesh): Group[] {
  const { objectToWorld } = partRest;
  const meshToArmature = product(inverseOf(objectToWorld.at[ARMATURE]), objectToWorld.at[mesh.object]);
  const { armatureToRest, deforms } = part.skeleton;
  return mesh.groupNames.map((name, group) => {
    const bone = mesh.groupBones[group];
    const meshToBone = mesh.inverseBinds?.at[group] ?? product(armatureToRest.at[bone] ?? IDENTITY, meshToArmature);
    return { name, seat: deforms[bone] ? seats[bone] : undefined, meshToBone };
  });
}

/** The rig's envelopes are not the part's, so the part's become weights, in groups after the mesh's own. */
function withEnvelopesFixed(joining: Joining, mesh: Mesh, groups: Group[]): Pick<DocumentMesh, "weights"> {
  const unmasked = { ...mesh, modifier: mesh.modifier && { ...mesh.modifier, maskGroup: NONE } };
  const { movers, influences } = bindMesh(joining.part, unmasked, joining.partRest, {
    isRigid: false,
    segments: false,
  });
  const first = groups.length;
  for (const [index, group] of groups.entries()) groups[index] = { ...group, seat: undefined };
  for (const { bone, meshToBone } of movers) groups.push({ name: "still", seat: joining.seats[bone], meshToBone });

  const lists = [
    mesh.weights,
    ...(influences ? [{ ...influences, groups: influences.joints, values: influences.weights }] : []),
  ];
  const counts = new Uint32Array(mesh.vertexCount);
  const total = lists.reduce((sum, list) => sum + list.groups.length, 0);
  const weights = { counts, groups: new Uint32Array(total), values: new Float32Array(total) };
  for (let vertex = 0, end = 0; vertex < counts.length; vertex++) {
    lists.forEach(({ offsets, groups: from, values }, list) => {
      for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++, counts[vertex]++) {
        weights.groups[end] = list * first + from[i];
        weights.values[end++] = values[i];
      }
    });
  }
  return { weights };
}

/** Where the rig's names repeat they cannot name groups, so group `i` is bone `i`, and groups without a bone go. */
function numbered(entry: DocumentMesh, groups: readonly Group[]): DocumentMesh {
  const count = groups.reduce((most, { seat }) => Math.max(most, (seat?.position ?? 0) + 1), 0);
  const binds = Array.from({ length: count }, () => toRows(IDENTITY));
  for (const { seat, meshToBone } of groups) if (seat) binds[seat.position] = toRows(meshToBone);
  const given = entry.weights;
  const weights = given && {
    counts: given.counts,
    groups: given.groups.map((group) => groups[group].seat?.position ?? 0),
    values: given.values.map((value, i) => (groups[given.groups[i]].seat ? value : 0)),
  };
  return { ...entry, vertex_groups: undefined, weights, inverse_bind_matrices: binds };
}

/** The mesh keeps the binding that it had in the part, as inverse binds. */
export function rebound(joining: Joining, mesh: Mesh, given: DocumentMesh, boneNames: readonly string[]): DocumentMesh {
  const { rig, part } = joining;
  const groups = ownGroups(joining, mesh);
  const usesEnvelopes =
    mesh.modifier?.usesEnvelopes || mesh.groupBones.some((bone) => part.skeleton.bones[bone]?.use_envelope_multiply);
  const modifier = given.modifier && { ...given.modifier, use_vertex_groups: true, use_bone_envelopes: false };
  const entry = usesEnvelopes ? { ...given, ...withEnvelopesFixed(joining, mesh, groups), modifier } : given;
  if (groups.some(({ seat }) => seat && rig.skeleton.lookup.find(seat.name) === AMBIGUOUS))
    return numbered(entry, groups);

  // A group that moved nothing in the part must not come to name a bone of the rig.
  const pool = new NamePool(boneNames);
  const names = groups.map(({ name, seat }) => seat?.name ?? pool.claim(name));
  const newNames = new Map(mesh.groupNames.map((name, group) => [name, names[group]]));
  const renamed = <Masked extends { vertex_group?: string }>(masked: Masked): Masked =>
    masked.vertex_group ? { ...masked, vertex_group: newNames.get(masked.vertex_group) ?? "" } : masked;
  return {
    ...entry,
    vertex_groups: names,
    inverse_bind_matrices: groups.map(({ meshToBone }) => toRows(meshToBone)),
    modifier: entry.modifier && renamed(entry.modifier),
    shape_keys: entry.shape_keys?.map(renamed),
  };
}
