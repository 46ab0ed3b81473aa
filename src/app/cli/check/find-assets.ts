// The sources in a folder, and the exports of each. Paths are relative to the folder, with forward slashes.
import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import picomatch from "picomatch";
import { escapePath, glob } from "tinyglobby";
import type { Limits } from "../../../../schemas/limits.js";
import { type ExportPatterns, PROJECT_FILE, type Project } from "../../../../schemas/project.js";
import { decode } from "../../../assets/document/decode/decode.js";
import { isRecord } from "../../../assets/document/read/reading.js";
import { fieldOf } from "../../../assets/document/read/schema-reader.js";
import { RIG } from "../../../assets/formats/rig/format.js";
import { extensionOf } from "../../../assets/formats/source-file.js";
import { FORMATS } from "../../../assets/formats/table.js";
import { isRuleOf, type KeyedRule, Rules } from "./rules.js";

/** One source against one export, which may be several files. */
export interface Asset {
  readonly source: string;
  /** Empty if the source's own rule expects an export that is not there. */
  readonly exports: readonly string[];
  readonly rules: readonly KeyedRule[];
  /** The key of `assets` that stands for this asset and no other. */
  readonly key: string;
}

export interface Source {
  readonly path: string;
  readonly rules: readonly KeyedRule[];
  /** None if it has no export. */
  readonly assets: readonly Asset[];
}

const MODEL_EXTENSIONS = FORMATS.flatMap((format) => (format === RIG ? [] : format.extensions));
const isModel = (path: string): boolean => MODEL_EXTENSIONS.includes(extensionOf(path));
/** Blender's backups, such as .blend1, are not sources. */
const isBlendSource = (path: string): boolean => /\.blend$/i.test(path);
const mayBeRig = (path: string): boolean =>
  RIG.extensions.includes(extensionOf(path)) && posix.basename(path) !== PROJECT_FILE;
const withoutExtension = (path: string): string => path.replace(/\.\w+(\.gz)?$/i, "");

/** With accented letters as one character and as two, since file systems differ. */
const spellingsOf = (pattern: string): string[] => [
  ...new Set([pattern, pattern.normalize("NFC"), pattern.normalize("NFD")]),
];

function groupBy(paths: readonly string[], keyOf: (path: string) => string): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const path of paths) groups.set(keyOf(path), [...(groups.get(keyOf(path)) ?? []), path]);
  return groups;
}

/** A GLB and an FBX are two exports. Checked as one, either could supply what the other lacks. */
const splitByExtension = (paths: readonly string[]): string[][] => [...groupBy(paths, extensionOf).values()];

class Finder {
  constructor(
    private readonly folder: string,
    private readonly project: Project,
    private readonly limits: Limits,
  ) {}

  /** In the same order on every machine. Folders that start with a dot are entered only if a pattern names them. */
  async files(patterns: string | readonly string[]): Promise<string[]> {
    const ignore = ["**/node_modules/**", this.project.ignore ?? []].flat().flatMap(spellingsOf);
    return (await glob([patterns].flat().flatMap(spellingsOf), { cwd: this.folder, ignore })).sort();
  }

  /** Whether a JSON or CBOR file is a rig document, or nothing if it cannot be read. */
  async isRig(path: string): Promise<boolean | undefined> {
    try {
      const value = decode(await readFile(join(this.folder, path)), this.limits);
      const armature = isRecord(value) ? (fieldOf(value, "armature") ?? value) : undefined;
      return isRecord(armature) && Array.isArray(fieldOf(armature, "bones"));
    } catch {
      return undefined;
    }
  }

  /** The files that each list of patterns gives for this source. */
  async exportsOf(source: string, patterns: ExportPatterns): Promise<string[][]> {
    const dir = posix.dirname(source);
    const foundBy = [this.project.sources ?? []]
      .flat()
      .find((pattern) => picomatch.isMatch(source, spellingsOf(pattern)));
    const { base, isGlob } = picomatch.scan(foundBy ?? "**");
    const subdir = posix.relative(isGlob ? base : dir, dir) || ".";
    const parts: Record<string, string> = { dir, subdir, name: withoutExtension(posix.basename(source)) };
    const filled = (pattern: string): string =>
      posix.normalize(pattern.replace(/\{(dir|subdir|name)\}/g, (_, part: string) => escapePath(parts[part])));

    const lists = (Array.isArray(patterns[0]) ? patterns : [[patterns].flat()]) as string[][];
    return Promise.all(
      lists.map(async (list) => {
        const isNamedKind = (path: string): boolean => list.map(extensionOf).includes(extensionOf(path));
        const isExport = (path: string): boolean => isModel(path) || (mayBeRig(path) && isNamedKind(path));
        return (await this.files(list.map(filled))).filter((path) => path !== source && isExport(path));
      }),
    );
  }
}

/** The models of each name. `hero@Walk.fbx` counts as `hero`, unless it has a source of its own. */
function modelsByName(files: readonly string[]): Map<string, string[]> {
  const ofSources = new Set(files.filter(isBlendSource).map(withoutExtension));
  return groupBy(files.filter(isModel), (path) => {
    const name = withoutExtension(path);
    return ofSources.has(name) ? name : name.replace(/(?<=[^/])@[^/@]*$/, "");
  });
}

export async function findSources(
  folder: string,
  project: Project,
  limits: Limits,
): Promise<{ sources: Source[]; rules: Rules }> {
  const finder = new Finder(folder, project, limits);
  const files = await finder.files("**");
  const candidates = project.sources === undefined ? files : await finder.files(project.sources);
  const rules = new Rules(project, [...files, ...candidates]);
  const beside = modelsByName([...new Set([...files, ...candidates])]);

  const sources: Source[] = [];
  for (const path of candidates.filter((each) => isBlendSource(each) || mayBeRig(each))) {
    const ofSource = rules.of([path]);
    const patterns = ofSource.findLast((rule) => rule.exports !== undefined)?.exports;
    const lists = patterns ? await finder.exportsOf(path, patterns) : [beside.get(withoutExtension(path)) ?? []];
    // A source that has a rule of its own must not drop out of the check because its export was deleted.
    const isExpected = ofSource.some((rule) => isRuleOf(path, rule)) && patterns?.length !== 0;
    const exports = lists.flatMap((list) => (list.length === 0 && isExpected ? [[]] : splitByExtension(list)));
    // A file that cannot be read is taken for a damaged rig only if an export has its name.
    if (!isBlendSource(path) && !isExpected && !((await finder.isRig(path)) ?? exports.length > 0)) continue;
    const assets = exports.map((each) => ({
      source: path,
      exports: each,
      rules: rules.of([path, ...each]),
      key: exports.length > 1 ? (each[0] ?? path) : path,
    }));
    sources.push({ path, rules: ofSource, assets });
  }
  return { sources, rules };
}
