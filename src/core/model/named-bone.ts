// A bone as an option's text names it.

import { IssueList } from "../issues/issue-list.js";
import { Refusal } from "../issues/refusal.js";
import { NONE, type Skeleton } from "./skeleton.js";

/** Text that is no bone's name but is a whole number is an id, or an index. */
export function referenceOf(text: string, { lookup }: Skeleton): string | number {
  return lookup.find(text) === NONE && /^-?\d+$/.test(text) ? Number(text) : text;
}

/** Refuses the option if there is no such bone. */
export function boneNamed(text: string, option: string, skeleton: Skeleton): number {
  const issues = new IssueList();
  const reference = referenceOf(text, skeleton);
  const bone = skeleton.lookup.resolve(reference, issues, "INVALID_OPTION", `A bone of ${option}`, {});
  if (bone === NONE) throw new Refusal(issues.toArray());
  return bone;
}
