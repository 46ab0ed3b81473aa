// Binds one part to a rig's skeleton.
import type { Bone } from "../../../../schemas/bone.js";
import type { RigDocument } from "../../../../schemas/document.js";
import type { DocumentMesh, DocumentObject } from "../../../../schemas/objects.js";
import type { BoneReference } from "../../../../schemas/values.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import { alongY, IDENTITY, inverseOf, isSameMatrix, type Mat4, product, toRows } from "../../../core/math/matrix.js";
import type { Pose } from "../../../core/model/frame.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { ARMATURE, objectNode, type Rig } from "../../../core/model/rig.js";
import { AMBIGUOUS, NONE, type Skeleton } from "../../../core/model/skeleton.js";
import { restPose } from "../../../runtime/pose/rest.js";
import { meshToArmatureIn } from "../../bake/binding.js";
import { NamePool } from "../../document/names.js";
import { isRecord } from "../../document/read/reading.js";
import { appendedBone, claimName, type MergedBone, mergeBones, pairBones } from "./bones.js";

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

// Keeps what a part's constraints, B-Bones and hooks point at, under the names that those things have after a merge.

export interface Renaming {
  object(name: string): string;
  bone(reference: BoneReference): BoneReference;
}

const OBJECT_FIELDS = new Set(["target", "pole_target", "space_object", "object"]);
const BONE_FIELDS = new Set([
  "subtarget",
  "pole_subtarget",
  "space_subtarget",
  "bbone_custom_handle_start",
  "bbone_custom_handle_end",
]);
const LIST_FIELDS = new Set(["constraints", "targets", "hooks"]);

/** A copy of a bone, a curve or one of their members. Recurses only through the three kinds of list. */
export function repointed<Entry extends object>(entry: Entry, renaming: Renaming): Entry {
  const fields = Object.entries(entry).map(([key, value]: [string, unknown]) => {
    const inner = (member: unknown): unknown => (isRecord(member) ? repointed(member, renaming) : member);
    if (LIST_FIELDS.has(key) && Array.isArray(value)) return [key, value.map(inner)];
    if (OBJECT_FIELDS.has(key) && typeof value === "string") return [key, renaming.object(value)];
    const namesBone = BONE_FIELDS.has(key) && (typeof value === "number" || (typeof value === "string" && value));
    return [key, namesBone ? renaming.bone(value as BoneReference) : value];
  });
  return Object.fromEntries(fields);
}

/** From the space that an object hangs in to its bone's own space. */
function parentSpaceToBone({ bones, lengths, armatureToRest }: Skeleton, bone: number): Mat4 {
  return bones[bone].use_relative_parent ? armatureToRest.at[bone] : alongY(lengths[bone]);
}

/** An object keeps its place on its bone, or in the part's armature, whose place the rig's armature takes. */
function reparented<Entry extends DocumentObject>(
  binding: PartBinding,
  entry: Entry,
  object: number,
  renaming: Renaming,
): Entry {
  const { rig, part, partRest, mergedBones } = binding;
  const { parent, parentBone, parentInverse } = part.objects[object];
  const merged = mergedBones[parentBone];
  let toParentSpace = parent === NONE ? inverseOf(partRest.objectToWorld.at[ARMATURE]) : parentInverse;
  if (merged && merged.partner !== NONE) {
    toParentSpace = product(
      inverseOf(parentSpaceToBone(rig.skeleton, merged.partner)),
      parentSpaceToBone(part.skeleton, parentBone),
      toParentSpace,
    );
  }
  return {
    ...entry,
    name: renaming.object(entry.name),
    parent: renaming.object(part.objects[parent === NONE ? ARMATURE : parent].name),
    parent_bone: merged?.reference,
    matrix_parent_inverse: isSameMatrix(toParentSpace, IDENTITY, 0) ? undefined : toRows(toParentSpace),
    matrix_world: undefined,
    matrix_basis_at_rest: undefined,
    matrix_basis: entry.matrix_world
      ? toRows(part.baseChannels.bases.at[objectNode(part.skeleton, object)])
      : entry.matrix_basis,
    ...(entry.curve && { curve: repointed(entry.curve, renaming) }),
  };
}

function renamingOf({ rig, part, mergedBones }: PartBinding, issues: IssueList): Renaming {
  const pool = new NamePool(rig.objects.map(({ name }) => name));
  const names = new Map(
    part.objects.map(({ name }, object) => [
      name,
      object === ARMATURE ? rig.objects[ARMATURE].name : claimName(pool, name, "object", issues),
    ]),
  );
  return {
    object: (name) => names.get(name) ?? name,
    bone: (reference) => mergedBones[part.skeleton.lookup.find(reference)]?.reference ?? reference,
  };
}

/** The rig's bones, of which those that the part's skin needs deform, where that leaves the rig's own skin alone. */
function deformingForPart({ rig, part, mergedBones }: PartBinding, issues: IssueList): Bone[] {
  const groupBones = ({ meshes }: Rig): Set<number> => new Set(meshes.flatMap((mesh) => [...mesh.groupBones]));
  const inRig = groupBones(rig);
  const hasEnvelopes = rig.meshes.some((mesh) => mesh.modifier?.usesEnvelopes);
  const bones = [...rig.document.armature.bones];
  const stuck: string[] = [];
  for (const bone of groupBones(part)) {
    if (!part.skeleton.deforms[bone]) continue;
    const { partner, position, name } = mergedBones[bone];
    if (partner === NONE || rig.skeleton.deforms[partner]) continue;
    if (hasEnvelopes || inRig.has(partner)) stuck.push(name);
    else bones[position] = { ...bones[position], use_deform: true };
  }
  const message = `The part's weights on ${quoteAll(stuck, 5)} have no effect, as those bones do not deform in the rig.`;
  if (stuck.length > 0) issues.add("DATA_DROPPED", message, { bones: stuck });
  return bones;
}

function reportLeftOut({ motions, document, meshes }: Rig, issues: IssueList): void {
  for (const { name } of meshes.filter(({ modifier }) => modifier?.usesEnvelopes)) {
    issues.add("DATA_DROPPED", `${quote(name)} now follows the rig's envelopes, in place of the part's.`, {
      mesh: name,
    });
  }
  const message = `The part's own motion was left out, with any constraint that plays it: ${quoteAll([...motions.keys()], 5)}.`;
  if (motions.size > 0) issues.add("DATA_DROPPED", message);
  for (const note of document.left_out ?? []) issues.add("DATA_DROPPED", note.slice(0, 1000));
}

/** The part must be in the rig's units. Its meshes come after the rig's. */
export function mergePart(rig: Rig, part: Rig, rigBones: number, issues: IssueList): RigDocument {
  const mergedBones = mergeBones(rig, part, pairBones(rig.skeleton, part, rigBones, issues), issues);
  const binding = { rig, part, partRest: restPose(part), mergedBones, sharesRests: restsAgree(rig, part, mergedBones) };
  const renaming = renamingOf(binding, issues);
  reportLeftOut(part, issues);

  const appended = [...part.skeleton.inDocumentOrder]
    .filter((bone) => mergedBones[bone].partner === NONE)
    .map((bone) => repointed(appendedBone(part, mergedBones, bone), renaming))
    .map((bone) => ({ ...bone, constraints: bone.constraints?.filter(({ type }) => type !== "ACTION") }));
  const bones = [...deformingForPart(binding, issues), ...appended];
  const boneNames = bones.map(({ name }) => name);
  const meshes = (part.document.meshes ?? []).map((entry, index) => {
    const mesh = part.meshes[index];
    const bound = mesh.modifier ? rebound(binding, mesh, entry, boneNames) : entry;
    return reparented(binding, { ...bound, stack: undefined }, mesh.object, renaming);
  });
  const props = part.document.objects?.map((entry, index) =>
    reparented(binding, entry, 1 + meshes.length + index, renaming),
  );

  const { document } = rig;
  return {
    ...document,
    armature: { ...document.armature, bones },
    meshes: [...(document.meshes ?? []), ...meshes],
    objects: [...(document.objects ?? []), ...(props ?? [])],
    joints: undefined,
  };
}
