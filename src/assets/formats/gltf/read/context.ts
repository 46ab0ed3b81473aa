import type { IssueList } from "../../../../core/issues/issue-list.js";
import type { Budget } from "../../budget.js";
import type { Accessors } from "./accessors.js";
import type { NodeTree } from "./node-tree.js";
import type { Plan } from "./plan.js";
import type { GltfJson } from "./schema.js";

/** What the document's parts are made from. */
export interface Context {
  readonly json: GltfJson;
  readonly plan: Plan;
  readonly tree: NodeTree;
  readonly accessors: Accessors;
  readonly issues: IssueList;
  /** The document's size in bytes: one accessor can serve any number of nodes and channels. */
  readonly budget: Budget;
}
