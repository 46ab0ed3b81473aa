// From files in any format that we read to compiled rigs.

import type { Limits } from "../../../schemas/limits.js";
import { IssueList } from "../../core/issues/issue-list.js";
import { errorInFile, inFile, Refusal, refuse, withinFile } from "../../core/issues/refusal.js";
import { compile } from "../document/compile/compile.js";
import { type LoadedRig, loadRig } from "../document/load.js";
import type { InputFile } from "../document/parts.js";
import type { Format, ReadRequest } from "./format.js";
import type { Imported, ModelFile } from "./imported.js";
import { IMAGE, otherFormatOf } from "./other-formats.js";
import { RIG } from "./rig/format.js";
import { baseName, extensionOf, SourceFile } from "./source-file.js";
import { FORMATS, formatOf, READ_FORMATS } from "./table.js";

export interface LoadedFiles extends LoadedRig, Omit<Imported, "document"> {
  readonly format: Format;
  /** The name of the model's file, or of the first of them. */
  readonly file: string | undefined;
  readonly sources: ModelFile["sources"];
  /** `copies` are the meshes of an earlier file that this one repeats. */
  readonly modelFiles?: readonly (ModelFile & { readonly copies?: readonly string[] })[];
}

/** By default a file is read as engines import it, at its own frame rate, or else 24 for glTF and 30 for SMD. */
export type ImportSettings = Partial<Pick<ReadRequest, "fps" | "isExact" | "target">>;

/** The files that are read into one document. */
interface Model {
  readonly format: Format;
  readonly files: SourceFile[];
  readonly companions: readonly SourceFile[];
}

function detected(file: SourceFile, isAlone: boolean): { file: SourceFile; format: Format | undefined } {
  const format = formatOf(file);
  const other = format?.detect(file) || extensionOf(file.name) === "bin" ? undefined : otherFormatOf(file);
  if (other && (other !== IMAGE || isAlone))
    refuse("MALFORMED_BODY", `The file is ${other}. Only ${READ_FORMATS} files and rig documents are read.`);
  return { file, format };
}

/** Two glTF files may each have a `scene.bin`. The nth file that asks for a name gets the nth of that name. */
function withOwnCompanions(models: readonly Model[], companions: readonly SourceFile[]): Model[] {
  const asked = new Map<string, number>();
  return models.map((model) => {
    const others = (model.format.companionPaths?.(model.files[0], false) ?? []).flatMap((path) => {
      const alike = companions.filter(({ name = "" }) => baseName(name) === baseName(path));
      const turn = asked.get(baseName(path)) ?? 0;
      asked.set(baseName(path), turn + 1);
      return turn < alike.length ? alike.toSpliced(turn, 1) : [];
    });
    return { ...model, companions: companions.filter((file) => !others.includes(file)) };
  });
}

function modelsOf(given: readonly InputFile[], limits: Limits): Model[] {
  if (given.length === 0) refuse("INVALID_PARTS", "There is no file to read.");
  const all = given.map((each) =>
    withinFile(each.name, () => detected(new SourceFile(each, limits), given.length === 1)),
  );
  const companions = all.flatMap(({ file, format }) => (format ? [] : file));
  const models: Model[] = [];
  for (const { file, format } of all) {
    const earlier = format?.joinsFiles && models.find((model) => model.format === format);
    if (earlier) earlier.files.push(file);
    else if (format) models.push({ format, files: [file], companions });
  }
  if (models.some(({ format }) => format.companionPaths)) {
    const hasTwins = new Set(companions.map(({ name }) => name)).size < companions.length;
    return hasTwins && models.length > 1 ? withOwnCompanions(models, companions) : models;
  }
  // Nothing needs these files, so they are models too. Reading one as a rig document says what is wrong with it.
  return [...models, ...companions.map((file) => ({ format: RIG, files: [file], companions: [] }))];
}

async function loadModel(model: Model, settings: ImportSettings, limits: Limits): Promise<LoadedFiles> {
  const { fps, isExact = false, target } = settings;
  const { format, files } = model;
  const [{ name, bytes, isJson }] = files;
  try {
    if (bytes.length === 0 && !isJson && !format.joinsFiles) {
      refuse("MALFORMED_BODY", `The file is empty; expected ${FORMATS.map(({ label }) => label).join(" or ")}.`);
    }
    const [found, issues] = [new IssueList(), new IssueList()];
    const { document, ...imported } = await format.read({ ...model, fps, isExact, target, issues: found, limits });
    issues.addAll(found.toArray().map((issue) => (format.joinsFiles ? issue : inFile(issue, name))));
    const loaded: LoadedRig = {
      rig: compile(document, issues, limits),
      issues,
      quaternionOrder: "wxyz",
      locate: (issue) => issue,
    };
    return { ...imported, ...loaded, format, file: name, sources: [files[0], ...model.companions] };
  } catch (error) {
    throw errorInFile(error, name);
  }
}

/**
 * One rig for each model among the files, in their order: each GLB or FBX, each glTF with its buffers, and all SMD
 * files as one. Throws a Refusal that names the file.
 */
export async function loadModels(
  files: readonly InputFile[],
  settings: ImportSettings,
  limits: Limits,
): Promise<LoadedFiles[]> {
  const loaded: LoadedFiles[] = [];
  for (const model of modelsOf(files, limits)) loaded.push(await loadModel(model, settings, limits));
  return loaded;
}

/** Loads a rig document. A file in another format is refused with its format's name, and what to do. */
export function loadRigFile(given: InputFile, limits: Limits): LoadedRig {
  try {
    return loadRig(given, limits);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== "MALFORMED_BODY") throw error;
    const file = new SourceFile(given, limits);
    // Broken JSON would only be parsed, and refused, a second time.
    if (file.isJson) throw error;
    const format = FORMATS.find((each) => each.detect(file));
    const what = format?.label ?? otherFormatOf(file);
    if (!what) throw error;
    const from = format
      ? "it with `import`"
      : `a .blend file with \`extract\`, or with \`import\` from ${READ_FORMATS}`;
    return refuse("MALFORMED_BODY", `Expected a rig document, but this is ${what}. Make a rig document from ${from}.`);
  }
}
