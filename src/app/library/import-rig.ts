import type { RigReply } from "../../../schemas/replies.js";
import type { Content, InputFile } from "../../assets/document/parts.js";
import { importOperation } from "../operations/import.js";
import { call, type OptionsOf, type Settings } from "./call.js";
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

export const filesOf = (given: FileInput | readonly FileInput[]): InputFile[] =>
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
