// Keeps what a part's constraints, B-Bones and hooks point at, under the names that those things have after a merge.
import type { BoneReference } from "../../../../schemas/values.js";
import { isRecord } from "../../document/read/reading.js";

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
