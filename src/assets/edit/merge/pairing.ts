import type { IssueList } from "../../../core/issues/issue-list.js";
import { refuse, refuseIfBroken } from "../../../core/issues/refusal.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import type { Rig } from "../../../core/model/rig.js";
import { AMBIGUOUS, bonePointer, NONE, type Skeleton } from "../../../core/model/skeleton.js";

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
  const namesOf = ({ bones }: Skeleton): string =>
    quoteAll(
      bones.map(({ name }) => name),
      3,
    ) || "no bones";
  return refuse(
    "NO_PAIRED_BONE",
    `None of the part's bones is in the rig. It has ${namesOf(part.skeleton)}, and the rig has ${namesOf(skeleton)}. ` +
      "Give them the same names, or give the part a `joints` table.",
  );
}
