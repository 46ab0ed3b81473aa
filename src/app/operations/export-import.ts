// What the target's importer will do to a GLB of our own writer.
import type { ExportOptions } from "../../../schemas/editing.js";
import type { Limits } from "../../../schemas/limits.js";
import type { InputFile, PartSpec } from "../../assets/document/parts.js";
import type { Edit } from "../../assets/edit/edit.js";
import { modelFileOf } from "../../assets/formats/import-settings.js";
import { namesOfDocument, RIG } from "../../assets/formats/rig/format.js";
import { reportImport } from "../../verdict/checks/importers/report-import.js";
import { buildPairing } from "../../verdict/pairing/pairing.js";
import { frameChoice } from "../../verdict/verify/frames.js";

/** The command line fills it from the files beside the output. */
export const SETTINGS_PART: PartSpec = {
  name: "import_settings",
  description: "The target's import settings for the result, such as Godot's `hero.glb.import`.",
  holds: "file",
  optional: true,
  repeats: true,
};

/** The result is paired with the rig as `verify` would pair the file. A blend is no action of the rig, so it stands for itself. */
export function reportImportOfResult(
  { loaded, result }: Edit,
  given: ExportOptions,
  settings: readonly InputFile[],
  limits: Limits,
): void {
  const { target, action, frames, time_offset, blend, name = "model" } = given;
  const options = {
    target,
    tolerance: given.max_error ?? given.tolerance,
    ...(!blend && { action, frames, time_offset }),
  };
  const read = {
    ...loaded,
    ...namesOfDocument(result.document),
    rig: result,
    format: RIG,
    sources: [],
    file: `${name}.glb`,
  };
  const rig = blend ? result : loaded.rig;
  const files = { ...read, modelFiles: [modelFileOf(read, settings)] };
  reportImport(buildPairing({ ...frameChoice(rig, options, limits), rig, files, options }), options, loaded.issues);
}
