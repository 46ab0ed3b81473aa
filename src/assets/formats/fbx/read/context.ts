import type { IssueList } from "../../../../core/issues/issue-list.js";
import type { Budget } from "../../budget.js";
import type { Header } from "./header.js";
import type { FbxObjects } from "./objects.js";

/** What every part of the reader needs. */
export interface FbxContext {
  readonly header: Header;
  /** The document's frame rate. */
  readonly fps: number;
  /** See `ReadRequest`. */
  readonly isExact: boolean;
  readonly issues: IssueList;
  readonly objects: FbxObjects;
  /** The document's size in bytes: one geometry or curve can serve any number of nodes. */
  readonly bytes: Budget;
  readonly vertices: Budget;
  /** Steps of sampling and triangulating, which the file's size does not bound. */
  readonly work: Budget;
}
