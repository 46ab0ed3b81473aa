import type { IssueList } from "../issues/issue-list.js";
import { quote } from "../issues/wording.js";
import { bonePointer, type Skeleton } from "./skeleton.js";

/** Reports a bone whose `length` was left out. `purpose` completes "needed for …". */
export function needLength(skeleton: Skeleton, bone: number, purpose: string, issues: IssueList): void {
  const { name, length } = skeleton.bones[bone];
  if (length !== undefined) return;
  const message = `The bone ${quote(name)} has no length, which is needed for ${purpose}; 0 was used.`;
  issues.add("MISSING_LENGTH", message, { pointer: bonePointer(skeleton, bone), bone: name }, purpose);
}
