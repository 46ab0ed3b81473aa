import type { Limits } from "../../../schemas/limits.js";
import type { RepairOptions } from "../../../schemas/repair.js";
import type { Change } from "../../../schemas/repair-report.js";
import type { LoadedRig } from "../../assets/document/load.js";
import type { InputFile } from "../../assets/document/parts.js";
import type { IssueList } from "../../core/issues/issue-list.js";
import type { Progress } from "../../core/model/progress.js";
import type { RepairSettings } from "./draft.js";
import type { FinishedFile } from "./gltf/gltf-file.js";

export interface RepairRequest {
  /** One for each armature. */
  readonly rigs: readonly LoadedRig[];
  /** The name of their file. */
  readonly source: string | undefined;
  /** A model and any files of animations: each a GLB, or a glTF with its buffers. */
  readonly files: readonly InputFile[];
  readonly options: RepairOptions;
  readonly limits: Limits;
  readonly progress: Progress | undefined;
}

/** What one attempt made. */
export interface Written {
  /** The model comes first. */
  readonly files: readonly FinishedFile[];
  readonly changes: Change[];
  readonly issues: IssueList;
  readonly settings: RepairSettings;
}
