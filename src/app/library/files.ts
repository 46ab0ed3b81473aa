// The functions that read exported files.
import type { RigReply } from "../../../schemas/replies.js";
import type { Report } from "../../../schemas/report.js";
import type { Content, InputFile } from "../../assets/document/parts.js";
import { refuse } from "../../core/issues/refusal.js";
import { importOperation } from "../operations/import.js";
import type { FileOutcome } from "../operations/operation.js";
import { repairOperation } from "../operations/repair.js";
import { verifyOperation } from "../operations/verify.js";
import { call, type OptionsOf, objectOf, type RigInput, rigParts, type Settings } from "./call.js";
import type { ExportedFile } from "./edit.js";

export type ImportOptions = OptionsOf<typeof importOperation>;

/**
 * A file's content, what `exportRig` returns, or `{name, content}`.
 * A glTF's buffers are found by name, and an SMD's name is its clip's.
 */
export type FileInput = Content | InputFile;

const isNamed = (file: FileInput): file is InputFile => typeof file === "object" && file !== null && "content" in file;

const isExported = (file: FileInput): file is ExportedFile =>
  (file as ExportedFile | null)?.bytes instanceof Uint8Array;

const filesOf = (given: FileInput | readonly FileInput[]): InputFile[] =>
  [given].flat().map((file: FileInput) => (isNamed(file) ? file : { content: isExported(file) ? file.bytes : file }));

/**
 * A GLB, a glTF with its buffers, an FBX, or SMD files, as a rig that every other function takes.
 *
 * @example
 * const rig = await importRig(readFileSync("hero.glb"), { fps: 30 });
 */
export async function importRig(
  files: FileInput | readonly FileInput[],
  options: ImportOptions = {},
  settings: Settings = {},
): Promise<RigReply> {
  return (await call(importOperation, { file: filesOf(files) }, options, settings)).value;
}

export interface VerifyOptions extends OptionsOf<typeof verifyOperation> {
  /** What was exported from the rig: GLB, glTF with its buffers, FBX, SMD, or a rig document with clips. */
  readonly export?: FileInput | readonly FileInput[];
}

/**
 * Checks a rig, and compares it with its `expected` poses or with an export. A broken rig gives a report that is not ok.
 * For an export with several armatures, give a list of rigs.
 *
 * @example
 * const { ok, issues, causes } = await verify(readFileSync("hero.json"), { export: readFileSync("hero.glb") });
 */
export async function verify(
  rig: RigInput | readonly RigInput[],
  options: VerifyOptions = {},
  settings: Settings = {},
): Promise<Report> {
  const { export: exported, ...others } = objectOf(options, "options");
  const parts = {
    rig: (Array.isArray(rig) && rig.length > 0 ? rig : [rig]).flatMap((each) => rigParts(each).rig ?? []),
    export: exported === undefined || exported === null ? undefined : filesOf(exported),
  };
  return (await call(verifyOperation, parts, others, settings)).report;
}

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
