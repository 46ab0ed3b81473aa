import type { Report } from "../../../schemas/report.js";
import { refuse } from "../../core/issues/refusal.js";
import type { FileOutcome } from "../operations/operation.js";
import { repairOperation } from "../operations/repair.js";
import { call, type OptionsOf, type RigInput, rigParts, type Settings } from "./call.js";
import { type FileInput, filesOf } from "./import-rig.js";

export type RepairOptions = OptionsOf<typeof repairOperation> & { readonly format?: "glb" | "gltf" };

export interface RepairedFile {
  readonly bytes: Uint8Array;
  /** The repaired animation files, if any were given. */
  readonly companions?: FileOutcome["companions"];
  /** The verdict on the repaired file. Its `repair` lists the changes. */
  readonly verification: Report;
}

/**
 * Mends the skin and motion of a GLB, or of a glTF with its buffers, against the rig that it was exported from.
 * Files of animations that are given with it are mended too.
 * If the bound cannot be met, it gives the best file with a report that is not ok.
 *
 * @example
 * const { bytes, verification } = await repair(readFileSync("hero.json"), readFileSync("hero.glb"), { max_morphs: 16 });
 */
export async function repair(
  rig: RigInput,
  exported: FileInput | readonly FileInput[],
  options: RepairOptions = {},
  settings: Settings = {},
): Promise<RepairedFile> {
  const outcome = await call(repairOperation, { ...rigParts(rig), export: filesOf(exported) }, options, settings);
  if (outcome.kind !== "file")
    refuse("INVALID_OPTION", "The function gives the file and its report, so format is glb or gltf.");
  const { bytes, companions, report } = outcome;
  return { bytes, ...(companions && { companions }), verification: report };
}
