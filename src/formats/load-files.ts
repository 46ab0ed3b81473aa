import type { Limits } from "../../schemas/limits.js";
import { compile } from "../document/compile/compile.js";
import type { LoadedRig } from "../document/load.js";
import type { InputFile } from "../document/parts.js";
import { errorInFile } from "../issues/in-file.js";
import { type ImportedFiles, type ImportSettings, importFiles } from "./import-files.js";

export interface LoadedFiles extends LoadedRig, Omit<ImportedFiles, "document"> {}

/** Imports files and compiles their document. Throws a Refusal if they do not make a usable rig. */
export async function loadFiles(
  files: readonly InputFile[],
  settings: ImportSettings,
  limits: Limits,
): Promise<LoadedFiles> {
  const { document, ...imported } = await importFiles(files, settings, limits);
  try {
    const rig = compile(document, imported.issues, limits);
    return { ...imported, rig, quaternionOrder: "wxyz", locate: (issue) => issue };
  } catch (error) {
    throw errorInFile(error, imported.file);
  }
}
