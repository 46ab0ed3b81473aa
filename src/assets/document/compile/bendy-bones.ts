import type { IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import type { BendyBone } from "../../../core/model/bendy-bone.js";
import { needLength } from "../../../core/model/lengths.js";
import { bonePointer, NONE, type Skeleton } from "../../../core/model/skeleton.js";
import { findBendyBones } from "../../../runtime/bendy/bendy-bones.js";

export function compileBendyBones(skeleton: Skeleton, issues: IssueList): Map<number, BendyBone> {
  const bendyBones = findBendyBones(skeleton, (bone, side) => {
    const field = `bbone_custom_handle_${side}` as const;
    const { name, [field]: handle } = skeleton.bones[bone];
    if (handle === undefined || handle === null || handle === "") return NONE;
    const details = { pointer: `${bonePointer(skeleton, bone)}/${field}`, bone: name };
    return skeleton.lookup.resolve(
      handle,
      issues,
      "UNKNOWN_REFERENCE",
      `The ${side} handle of ${quote(name)}`,
      details,
    );
  });
  for (const [bone, { handles }] of bendyBones) {
    for (const needed of [bone, ...handles]) needLength(skeleton, needed, "B-Bones", issues);
  }
  return bendyBones;
}
