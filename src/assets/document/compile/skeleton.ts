import { mat4 } from "gl-matrix";
import type { Bone } from "../../../../schemas/bone.js";
import type { IssueDetails, IssueList } from "../../../core/issues/issue-list.js";
import { refuseIfBroken } from "../../../core/issues/refusal.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import { isSingular } from "../../../core/math/axes.js";
import { createMatrixList, fromRows, IDENTITY, invert, type Mat4 } from "../../../core/math/matrix.js";
import type { BendyBone } from "../../../core/model/bendy-bone.js";
import { inheritScaleOf, type Rules } from "../../../core/model/rules.js";
import {
  BoneLookup,
  bonePointer,
  NONE,
  needLength,
  parentsFirst,
  type Skeleton,
} from "../../../core/model/skeleton.js";
import { findBendyBones } from "../../../runtime/bendy/bendy-bones.js";
import { checkRotations, hasChannels, matrixOfChannels, requireUnitQuaternion, rotationModeOf } from "./channels.js";

function checkIds(bones: readonly Bone[], issues: IssueList): void {
  const owners = new Map<number, string>();
  bones.forEach(({ id, name }, position) => {
    if (id === undefined) return;
    const owner = owners.get(id);
    if (owner === undefined) owners.set(id, name);
    else {
      const details = { pointer: `/armature/bones/${position}/id`, bone: name };
      issues.add("DUPLICATE_ID", `The bones ${quote(owner)} and ${quote(name)} both have the id ${id}.`, details);
    }
  });
}

export function reportParentCycle(names: readonly string[], issues: IssueList, place: IssueDetails): void {
  if (names.length === 1) issues.add("SELF_PARENT", `${quote(names[0])} is its own parent.`, place);
  else issues.add("PARENT_CYCLE", `The parents of ${quoteAll(names)} form a cycle.`, place);
}

/** The bones' parents, and the order that puts parents first, both as positions in the document. */
function hierarchyOf(bones: readonly Bone[], issues: IssueList): { parents: Int32Array; order: Int32Array } {
  const lookup = new BoneLookup(bones, (position) => position);
  const placeOf = (at: number): IssueDetails => ({ pointer: `/armature/bones/${at}/parent`, bone: bones[at].name });
  const parents = Int32Array.from(bones, ({ parent, name }, position) => {
    if (parent === undefined || parent === null || parent === "" || parent === -1) return NONE;
    return lookup.resolve(parent, issues, "UNKNOWN_PARENT", `The parent of ${quote(name)}`, placeOf(position));
  });
  const nameOf = (position: number): string => bones[position].name;
  const order = parentsFirst(parents, (cycle) => reportParentCycle(cycle.map(nameOf), issues, placeOf(cycle[0])));
  return { parents, order };
}

/** Writes the rest as the document gives it: in armature space if it has `matrix_local`, else in the parent. */
function readRest(out: Mat4, { matrix_local, rest, name }: Bone, pointer: string, issues: IssueList): void {
  const place = { pointer: `${pointer}/${matrix_local ? "matrix_local" : "rest"}`, bone: name };
  const matrix = matrix_local ?? rest?.matrix;
  if (matrix) fromRows(matrix, out);
  else if (rest) {
    checkRotations(rest, issues, place);
    const mode = rotationModeOf(rest) ?? "QUATERNION";
    if (mode === "QUATERNION") requireUnitQuaternion(rest, issues, place);
    matrixOfChannels(rest, mode, out);
  } else issues.add("INVALID_FIELD", `The bone ${quote(name)} needs matrix_local or rest.`, { pointer, bone: name });

  if (rest && matrix && (matrix_local || hasChannels(rest))) {
    const message = matrix_local
      ? "rest was ignored beside matrix_local."
      : "A rest's channels were ignored beside its matrix.";
    issues.add("FIELD_IGNORED", message, { pointer: `${pointer}/rest`, bone: name });
  }
  if (isSingular(out)) issues.add("SINGULAR_REST", `The rest of ${quote(name)} has no inverse: it is flat.`, place);
}

function fillRests(skeleton: Skeleton, issues: IssueList): void {
  const { bones, parents, restToArmature, armatureToRest, restToParent } = skeleton;
  bones.forEach((bone, index) => {
    const given = bone.matrix_local ? restToArmature : restToParent;
    readRest(given.at[index], bone, bonePointer(skeleton, index), issues);
  });
  refuseIfBroken(issues);

  for (const [index, { matrix_local, name }] of bones.entries()) {
    const parent = parents[index];
    const [inArmature, inParent] = [restToArmature.at[index], restToParent.at[index]];
    if (matrix_local) mat4.multiply(inParent, armatureToRest.at[parent] ?? IDENTITY, inArmature);
    else mat4.multiply(inArmature, restToArmature.at[parent] ?? IDENTITY, inParent);
    if (invert(armatureToRest.at[index], inArmature)) continue;
    const message = `The rest of ${quote(name)} has no inverse: with its parents' scales it is too large or too small.`;
    issues.add("SINGULAR_REST", message, { pointer: bonePointer(skeleton, index), bone: name });
    refuseIfBroken(issues);
  }
}

export function compileSkeleton(listed: readonly Bone[], rules: Rules, issues: IssueList): Skeleton {
  checkIds(listed, issues);
  const { parents, order } = hierarchyOf(listed, issues);
  refuseIfBroken(issues);

  const inDocumentOrder = new Int32Array(listed.length);
  for (let bone = 0; bone < order.length; bone++) inDocumentOrder[order[bone]] = bone;
  const bones = Array.from(order, (position) => listed[position]);
  const sortedParents = order.map((position) => inDocumentOrder[parents[position]] ?? NONE);
  const flags = (isSet: (bone: Bone, index: number) => boolean): Uint8Array =>
    Uint8Array.from(bones, (bone, index) => Number(isSet(bone, index)));

  const skeleton: Skeleton = {
    count: bones.length,
    bones,
    documentIndex: order,
    inDocumentOrder,
    lookup: new BoneLookup(listed, (position) => inDocumentOrder[position]),
    parents: sortedParents,
    lengths: Float64Array.from(bones, (bone) => bone.length ?? 0),
    restToArmature: createMatrixList(bones.length),
    armatureToRest: createMatrixList(bones.length),
    restToParent: createMatrixList(bones.length),
    inheritScale: bones.map((bone) => inheritScaleOf(bone, rules)),
    inheritsRotation: flags((bone) => bone.use_inherit_rotation ?? true),
    hasLocalLocation: flags((bone) => bone.use_local_location ?? true),
    isConnected: flags((bone, index) => bone.use_connect === true && sortedParents[index] !== NONE),
    deforms: flags((bone) => bone.use_deform ?? true),
    pins: new Map(bones.flatMap(({ pose }, index) => (pose?.matrix ? [[index, fromRows(pose.matrix)]] : []))),
  };
  fillRests(skeleton, issues);
  return skeleton;
}

export function compileBendyBones(skeleton: Skeleton, issues: IssueList): Map<number, BendyBone> {
  const bendyBones = findBendyBones(skeleton, (bone, side) => {
    const field = `bbone_custom_handle_${side}` as const;
    const { name, [field]: handle } = skeleton.bones[bone];
    if (handle === undefined || handle === null || handle === "") return NONE;
    const details = { pointer: `${bonePointer(skeleton, bone)}/${field}`, bone: name };
    const role = `The ${side} handle of ${quote(name)}`;
    return skeleton.lookup.resolve(handle, issues, "UNKNOWN_REFERENCE", role, details);
  });
  for (const [bone, { handles }] of bendyBones) {
    for (const needed of [bone, ...handles]) needLength(skeleton, needed, "B-Bones", issues);
  }
  return bendyBones;
}
