// Which of the rig's bones a part's are, and where they come to be in the merged skeleton.
import type { Bone } from "../../../../schemas/bone.js";
import type { BoneReference } from "../../../../schemas/values.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import { refuse, refuseIfBroken } from "../../../core/issues/refusal.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import { toRows } from "../../../core/math/matrix.js";
import type { Rig } from "../../../core/model/rig.js";
import { AMBIGUOUS, bonePointer, NONE, type Skeleton } from "../../../core/model/skeleton.js";
import { NamePool } from "../../document/names.js";

function pairByTable(skeleton: Skeleton, { skeleton: own, document }: Rig, issues: IssueList): Int32Array {
  const { joints = [] } = document;
  if (joints.length !== own.count) {
    const message = `joints has ${joints.length} entries; expected ${own.count}, one for each of the part's bones.`;
    refuse("INVALID_FIELD", message, { pointer: "/joints" });
  }
  return own.documentIndex.map((position, bone) => {
    const reference = joints[position];
    if (reference === null || reference === -1 || reference === "") return NONE;
    const { name } = own.bones[bone];
    const details = { pointer: `/joints/${position}`, bone: name };
    return skeleton.lookup.resolve(reference, issues, "INVALID_FIELD", `The joint for ${quote(name)}`, details);
  });
}

function pairByName(skeleton: Skeleton, { skeleton: own }: Rig, rigBones: number, issues: IssueList): Int32Array {
  return Int32Array.from(own.bones, ({ name }, bone) => {
    const partner = skeleton.lookup.find(name);
    if (partner !== AMBIGUOUS) return skeleton.documentIndex[partner] < rigBones ? partner : NONE;
    const message = `Several of the rig's bones are named ${quote(name)}. Pair the part's bones by id, with \`joints\`.`;
    issues.add("AMBIGUOUS_NAME", message, { pointer: bonePointer(own, bone), bone: name });
    return NONE;
  });
}

/**
 * For each of the part's bones, its partner in the rig's skeleton, or NONE.
 * Only the first `rigBones` pair by name: the rest are earlier parts'.
 */
export function pairBones(skeleton: Skeleton, part: Rig, rigBones: number, issues: IssueList): Int32Array {
  const partners = part.document.joints
    ? pairByTable(skeleton, part, issues)
    : pairByName(skeleton, part, rigBones, issues);
  refuseIfBroken(issues);
  if (partners.some((partner) => partner !== NONE)) return partners;
  const [theirs, ours] = [part.skeleton, skeleton].map(({ bones }) => bones.map(({ name }) => name));
  return refuse(
    "NO_PAIRED_BONE",
    `None of the part's bones is in the rig. It has ${quoteAll(theirs, 3) || "no bones"}, and the rig has ${quoteAll(ours, 3) || "no bones"}. ` +
      "Give them the same names, or give the part a `joints` table.",
  );
}

export interface MergedBone {
  /** Its place among the merged document's bones. */
  readonly position: number;
  readonly name: string;
  readonly id: number | undefined;
  readonly reference: BoneReference;
  /** The rig's bone, if it has one. */
  readonly partner: number;
}

export function claimName(names: NamePool, wanted: string, what: string, issues: IssueList): string {
  const name = names.claim(wanted);
  const message = `The rig already uses the name ${quote(wanted)}, so the part's ${what} is now ${quote(name)}.`;
  if (name !== wanted) issues.add("NAME_CHANGED", message, {}, what);
  return name;
}

/** Where each of the part's bones is in the result. Those without a partner go after the rig's, in the part's order. */
export function mergeBones(rig: Rig, part: Rig, partners: Int32Array, issues: IssueList): MergedBone[] {
  const { bones, documentIndex, lookup } = rig.skeleton;
  // A new bone with the name of one of the rig's vertex groups would start to move those vertices.
  const names = new NamePool([...bones.map(({ name }) => name), ...rig.meshes.flatMap((mesh) => mesh.groupNames)]);
  const ids = new Set(bones.flatMap(({ id }) => id ?? []));
  let freshId = [...bones, ...part.skeleton.bones].reduce((next, { id = -1 }) => Math.max(next, id + 1), 0);
  let position = bones.length;

  const mergedBones: MergedBone[] = new Array(partners.length);
  for (const bone of part.skeleton.inDocumentOrder) {
    const partner = partners[bone];
    if (partner === NONE) {
      const own = part.skeleton.bones[bone];
      const name = claimName(names, own.name, "bone", issues);
      const id = ids.size === 0 ? undefined : own.id === undefined || ids.has(own.id) ? freshId++ : own.id;
      mergedBones[bone] = { position, name, id, reference: name || (id ?? position), partner };
      position++;
    } else {
      const { name, id } = bones[partner];
      const reference = name && lookup.find(name) === partner ? name : (id ?? documentIndex[partner]);
      mergedBones[bone] = { position: documentIndex[partner], name, id, reference, partner };
    }
  }
  return mergedBones;
}

/** The entry of a bone that the rig lacks. It keeps its rest relative to its parent, wherever that now is. */
export function appendedBone({ skeleton }: Rig, mergedBones: readonly MergedBone[], bone: number): Bone {
  const entry = skeleton.bones[bone];
  const { name, id } = mergedBones[bone];
  const parent = mergedBones[skeleton.parents[bone]]?.reference;
  const rest = entry.matrix_local ? { matrix: toRows(skeleton.restToParent.at[bone]) } : entry.rest;
  return { ...entry, name, id, parent, matrix_local: undefined, rest };
}
