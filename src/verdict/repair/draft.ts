// The file while it is being repaired, with the settings and the list of changes.
import type { Limits } from "../../../schemas/limits.js";
import type { Change } from "../../../schemas/repair-report.js";
import { loadFiles } from "../../assets/formats/load-files.js";
import { IssueList } from "../../core/issues/issue-list.js";
import type { Progress } from "../../core/model/progress.js";
import { ExportedModel } from "./exported-model.js";
import type { GltfFile } from "./gltf/gltf-file.js";

export interface RepairSettings {
  /** The distance to stay within, in the source's world units. */
  readonly bound: number;
  readonly maxInfluences: number;
  readonly maxMorphs: number;
  readonly flatten: boolean;
  readonly limits: Limits;
  readonly progress: Progress | undefined;
}

export class Draft {
  readonly changes: Change[] = [];
  readonly issues = new IssueList();
  #size: number;
  #isStale = false;

  constructor(
    readonly file: GltfFile,
    /** The file as of the last `reload`. */
    public model: ExportedModel,
    readonly settings: RepairSettings,
  ) {
    this.#size = file.size();
  }

  /** Lists the edits that were made since the last change, with the bytes that they added. */
  record(change: Omit<Change, "bytes">): void {
    const size = this.file.size();
    this.changes.push({ ...change, bytes: size - this.#size });
    this.#size = size;
    this.#isStale = true;
  }

  /** Reads the edited file, so that the next remedy starts from what an engine would play. */
  async reload(): Promise<void> {
    if (!this.#isStale) return;
    const files = [{ content: this.file.toBytes("glb") }];
    this.model = new ExportedModel(await loadFiles(files, { fps: this.model.rig.fps }, this.settings.limits));
    this.#isStale = false;
  }
}
