// What a file has and a rig cannot hold.
import type { DocumentMesh } from "../../../schemas/objects.js";
import type { IssueList } from "../../core/issues/issue-list.js";

type Omission = NonNullable<DocumentMesh["omitted"]>[number];

/** A mesh's field for what its file has and a rig cannot hold. */
export function omitting(has: Record<Omission, boolean>): Pick<DocumentMesh, "omitted"> {
  const omitted = (Object.keys(has) as Omission[]).filter((kind) => has[kind]);
  return omitted.length > 0 ? { omitted } : {};
}

/** `has` says, for the name of each kind of thing, whether the file has any. */
export function reportAppearance(format: string, has: Record<string, boolean>, issues: IssueList): void {
  const dropped = Object.keys(has).filter((what) => has[what]);
  if (dropped.length === 0) return;
  issues.add("DATA_DROPPED", `A rig has no place for the ${format}'s ${dropped.join(", ")}.`, { severity: "info" });
}
