// The sources in a folder, and the exports of each. Paths are relative to the folder, with forward slashes.

import { existsSync } from "node:fs";
import { access, constants, readdir, readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import picomatch from "picomatch";
import { escapePath } from "tinyglobby";
import type { Limits } from "../../../../schemas/limits.js";
import { type AssetOptions, type ExportPatterns, PROJECT_FILE, type Project } from "../../../../schemas/project.js";
import { decode } from "../../../assets/document/decode/decode.js";
import { isRecord } from "../../../assets/document/read/reading.js";
import { fieldOf } from "../../../assets/document/read/schema-reader.js";
import { extensionOf } from "../../../assets/formats/source-file.js";
import { quote } from "../../../core/issues/wording.js";
import { groupBy, listAt } from "../../../core/math/lists.js";
import { failedTo } from "../exit.js";
import { readProjectFile } from "./project-file.js";
import {
  characterOf,
  folded,
  isBlendSource,
  isModel,
  mayBeRig,
  ProjectFiles,
  spellingsOf,
  withoutExtension,
} from "./project-files.js";
import { isRuleOf, type KeyedRule, mergeOptions, rulesOf } from "./rules.js";

/** The files of one export, such as a model and its animation files. */
interface ExportFiles {
  /** The files that are there. */
  readonly exports: readonly string[];
  /** The paths or patterns that rigproof.json declares, and that no file answers. */
  readonly missing: readonly string[];
  /** The first file that rigproof.json names without a wildcard, whether or not it is there. */
  readonly declared?: string;
}

/** One source against one export. It has no files at all if the source's own rule expects some, and names none. */
export interface Asset extends ExportFiles {
  readonly source: string;
  readonly rules: readonly KeyedRule[];
  /** What its rules and the flags add up to. */
  readonly options: AssetOptions;
  readonly armature?: string;
  /** The key of `assets` that stands for this asset and no other. */
  readonly key: string;
}

export interface Source {
  readonly path: string;
  readonly rules: readonly KeyedRule[];
  /** None if it has no export, and none is expected. */
  readonly assets: Asset[];
}

export interface Assets {
  readonly sources: Source[];
  readonly rules: readonly KeyedRule[];
  /** The sources and exports that are in no asset. */
  readonly skipped: readonly { readonly path: string; readonly reason: string }[];
  /** Mistakes that may hide an asset, such as a pattern that matches nothing. Each is a sentence. */
  readonly faults: readonly string[];
}

export const NO_EXPORT = "it has no export";

/** Whether a JSON or CBOR file is a rig document, or nothing if it cannot be read or holds the extractor's error. */
async function isRigDocument(path: string, limits: Limits): Promise<boolean | undefined> {
  try {
    const value = decode(await readFile(path), limits);
    if (!isRecord(value)) return false;
    const armature = fieldOf(value, "armature") ?? value;
    return "error" in value ? undefined : isRecord(armature) && Array.isArray(fieldOf(armature, "bones"));
  } catch {
    return undefined;
  }
}

/** A GLB and an FBX are two exports. Checked as one, either could supply what the other lacks. */
function splitByExtension(present: readonly string[], named: readonly string[] = []): ExportFiles[] {
  return [...groupBy(new Set([...present, ...named]), extensionOf).values()].map((paths) => ({
    exports: paths.filter((path) => present.includes(path)),
    missing: paths.filter((path) => !present.includes(path)),
    declared: named.find((path) => paths.includes(path)),
  }));
}

/** Each list of patterns, with the source's names in place of {name}, {dir} and {subdir}. */
function patternsFor(source: string, patterns: ExportPatterns, { sources = [] }: Project): string[][] {
  const dir = posix.dirname(source);
  const foundBy = [sources].flat().find((pattern) => picomatch.isMatch(source, spellingsOf(pattern)));
  const { base, isGlob } = picomatch.scan(foundBy ?? "**");
  const subdir = posix.relative(isGlob ? base : dir, dir) || ".";
  const parts: Record<string, string> = { dir, subdir, name: withoutExtension(posix.basename(source)) };
  const filled = (pattern: string): string =>
    posix.normalize(pattern.replace(/\{(dir|subdir|name)\}/g, (_, part: string) => escapePath(parts[part])));
  const lists = (Array.isArray(patterns[0]) ? patterns : [[patterns].flat()]) as string[][];
  return lists.filter(({ length }) => length > 0).map((list) => list.map(filled));
}

const WILDCARD = /^!|(?<!\\)([*?[{]|\(.*\|)/;
const unescaped = (pattern: string): string => pattern.replace(/\\(.)/g, "$1");

/** A path without a wildcard must be there. One with a wildcard, such as that of animation files, may match nothing. */
async function declaredExports(
  source: string,
  list: readonly string[],
  find: (patterns: readonly string[]) => Promise<string[]>,
): Promise<ExportFiles[]> {
  const isNamedKind = (path: string): boolean => list.map(extensionOf).includes(extensionOf(path));
  const isExport = (path: string): boolean => isModel(path) || (mayBeRig(path) && isNamedKind(path));
  const present = (await find(list)).filter((path) => path !== source && isExport(path));
  const named = list
    .flatMap((pattern) => (WILDCARD.test(pattern) ? [] : unescaped(pattern)))
    .filter(isExport)
    .map((path) => (present.includes(path) ? path : (present.find((each) => folded(each) === folded(path)) ?? path)));
  const found = splitByExtension(present, named);
  return found.length > 0 ? found : [{ exports: [], missing: list.map(unescaped) }];
}

/** The models beside each source. `hero@Walk.fbx` is of `hero`, unless it has a source of its own. */
function modelsBeside(sources: readonly string[], models: readonly string[]): Map<string, string[]> {
  const byName = groupBy(sources, (path) => folded(withoutExtension(path)));
  const found = new Map<string, string[]>();
  for (const model of models) {
    const stem = withoutExtension(model);
    const name = byName.has(folded(stem)) ? stem : characterOf(model);
    const alike = byName.get(folded(name)) ?? [];
    const exact = alike.filter((source) => withoutExtension(source) === name);
    for (const source of exact.length > 0 ? exact : alike) listAt(found, source).push(model);
  }
  return found;
}

export async function findAssets(
  folder: string,
  project: Project,
  limits: Limits,
  flags?: AssetOptions,
): Promise<Assets> {
  const files = new ProjectFiles(folder, project.ignore);
  const mayBeSource = (path: string): boolean => isBlendSource(path) || mayBeRig(path);
  const searched = await (project.sources === undefined ? files.all() : files.matching(project.sources));
  const everything = [...new Set([...(await files.all()), ...searched])];
  const rules = rulesOf(project, everything);
  const isExpected = (path: string): boolean => rules.all.some((rule) => isRuleOf(path, rule));
  const optionsOf = (applied: KeyedRule[]) => mergeOptions([...applied.map((rule) => rule.options), flags]);

  const isRig = new Map<string, boolean | undefined>();
  for (const path of searched.filter(mayBeRig)) {
    isRig.set(path, isExpected(path) || (await isRigDocument(join(folder, path), limits)));
  }
  const candidates = searched.filter((path) => mayBeSource(path) && isRig.get(path) !== false);
  const beside = modelsBeside(
    [...new Set([...everything.filter(isBlendSource), ...candidates])],
    everything.filter(isModel),
  );
  const namesakes = groupBy(candidates, (path) => folded(withoutExtension(path)));

  const sources: Source[] = [];
  for (const path of candidates) {
    const ofSource = rules.of([path]);
    const patterns = ofSource.findLast((rule) => rule.exports !== undefined)?.exports;
    // Where Hero.blend lies beside hero.blend, only the letter case tells their exports apart.
    const name = withoutExtension(path);
    const hasTwin = namesakes.get(folded(name))?.some((other) => withoutExtension(other) !== name);
    const find = (list: readonly string[]) => (hasTwin ? files.matching(list) : files.matchingInAnyCase(list));
    const lists = patternsFor(path, patterns ?? [], project).map((list) => declaredExports(path, list, find));
    const exports = patterns ? (await Promise.all(lists)).flat() : splitByExtension(beside.get(path) ?? []);
    // Godot exports a .blend file for itself, by the settings in the .import file that it puts beside it.
    const isGodots = optionsOf(ofSource).target === "godot" && isBlendSource(path);
    const imported = isGodots && existsSync(join(folder, `${path}.import`)) ? [`${path}.import`] : [];
    // A source that has a rule of its own must not drop out of the check because its export was deleted.
    if (!patterns && exports.length === 0 && (imported.length > 0 || isExpected(path))) {
      exports.push({ exports: imported, missing: [] });
    }
    // A file that cannot be read is taken for a damaged rig only if it has an export.
    if (!isBlendSource(path) && !isRig.get(path) && !exports.some((each) => each.exports.length > 0)) continue;
    const assets = exports.map((each): Asset => {
      const paths = [...each.exports, ...each.missing];
      const applied = rules.of([path, ...paths]);
      const armature = applied.findLast((rule) => rule.armature !== undefined)?.armature;
      const key = exports.length > 1 ? (each.declared ?? paths[0]) : path;
      return { ...each, source: path, rules: applied, options: optionsOf(applied), armature, key };
    });
    sources.push({ path, rules: ofSource, assets });
  }

  const assets = sources.flatMap((source) => source.assets);
  const paths = new Set(sources.map(({ path }) => path));
  const checked = new Set(assets.flatMap(({ source, exports }) => [source, ...exports]));
  const reasonFor = (path: string): string =>
    paths.has(path) ? NO_EXPORT : isModel(path) ? "it has no source" : 'it is not among the "sources"';
  const skipped = everything
    .filter((path) => !checked.has(path) && (paths.has(path) || !mayBeRig(path)))
    .map((path) => ({ path, reason: reasonFor(path) }));

  const faults = Array.from(files.unreadable, (path) => `The folder ${quote(path)} cannot be read.`);
  for (const { path } of skipped.filter(({ reason }) => reason === NO_EXPORT)) {
    await access(join(folder, path), constants.R_OK).catch(() => faults.push(`${quote(path)} cannot be read.`));
  }
  for (const pattern of [project.sources ?? []].flat().filter((each) => !each.startsWith("!"))) {
    if ((await files.matching(pattern)).some((path) => paths.has(path))) continue;
    faults.push(`The pattern ${quote(pattern)} in "sources" matches no source. Correct it, or remove it.`);
  }
  const applied = new Set([...sources, ...assets].flatMap((each) => each.rules));
  for (const { key } of rules.all.filter((rule) => rule.key !== undefined && !applied.has(rule))) {
    faults.push(`The rule ${quote(key ?? "")} in "assets" fits no asset. Restore the file, or remove the rule.`);
  }
  return { sources, rules: rules.all, skipped, faults };
}

/** The assets of a folder, as its rigproof.json says. A folder without that file has the default settings. */
export async function openProject(folder: string, limits: Limits, flags?: AssetOptions): Promise<Assets> {
  await readdir(folder).catch(failedTo(`read the folder ${folder}`));
  return findAssets(folder, (await readProjectFile(join(folder, PROJECT_FILE))).project, limits, flags);
}
