import type { DocumentMesh } from "../../../schemas/objects.js";

type Omission = NonNullable<DocumentMesh["omitted"]>[number];

/** A mesh's field for what its file has and a rig cannot hold. */
export function omitting(has: Record<Omission, boolean>): Pick<DocumentMesh, "omitted"> {
  const omitted = (Object.keys(has) as Omission[]).filter((kind) => has[kind]);
  return omitted.length > 0 ? { omitted } : {};
}
