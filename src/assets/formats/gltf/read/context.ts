import type { MeshGeometry } from "../../../../../schemas/objects.js";
import type { IssueList } from "../../../../core/issues/issue-list.js";
import type { Budget } from "../../budget.js";
import type { PrimitiveRange } from "../../imported.js";
import type { Accessors } from "./accessors.js";
import type { GltfTree } from "./node-tree.js";
import type { Plan } from "./plan.js";
import type { GltfJson } from "./schema.js";

/** What the document's parts are made from. */
export interface GltfContext {
  readonly json: GltfJson;
  readonly plan: Plan;
  readonly tree: GltfTree;
  readonly accessors: Accessors;
  readonly issues: IssueList;
  /** The document's size in bytes: one accessor can serve any number of nodes and channels. */
  readonly bytes: Budget;
  readonly vertices: Budget;
  /** If the document is written out, each copy of a prop counts. In a check they share their lists, and cost little. */
  readonly isExact: boolean;
  /** By the mesh's index, the geometry of those without a skin or morph targets, and the bytes that it took. */
  readonly props: Map<number, { geometry: MeshGeometry; size: number; ranges: readonly PrimitiveRange[] }>;
}
