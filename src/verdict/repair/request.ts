import type { Limits } from "../../../schemas/limits.js";
import type { RepairOptions } from "../../../schemas/repair.js";
import type { LoadedRig } from "../../assets/document/load.js";
import type { InputFile } from "../../assets/document/parts.js";
import type { Progress } from "../../core/model/progress.js";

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

/** The model comes first. Each has the name of the file that it was made from. */
export type RepairedFiles = readonly { readonly name: string | undefined; readonly content: Uint8Array }[];
