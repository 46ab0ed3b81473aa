// The import settings that an engine keeps beside a model: Godot's `hero.glb.import` and Unity's `hero.fbx.meta`.
import type { z } from "zod";
import { refuse } from "../../core/issues/refusal.js";
import { expectation, quote } from "../../core/issues/wording.js";
import { toUtf8 } from "../document/decode/text.js";
import type { InputFile } from "../document/parts.js";
import type { ModelFile } from "./imported.js";
import type { LoadedFiles } from "./load-files.js";
import { baseName } from "./source-file.js";

/** What each engine adds to a model's name, and how its settings begin. */
const FIRST_WORDS = { ".import": /^\s*\[(remap|params)\]/m, ".meta": /^\s*(fileFormatVersion|ModelImporter):/ };
export type SettingsSuffix = keyof typeof FIRST_WORDS;
export const SETTINGS_SUFFIXES = Object.keys(FIRST_WORDS) as SettingsSuffix[];

function textOf({ content }: InputFile, length?: number): string {
  if (typeof content === "string") return content.slice(0, length);
  const bytes = content instanceof ArrayBuffer ? new Uint8Array(content) : content;
  return bytes instanceof Uint8Array ? new TextDecoder().decode(bytes.subarray(0, length)) : "";
}

/** A file is known by its name, or by its first words if it was sent without one. */
const suffixOf = (file: InputFile): SettingsSuffix | undefined =>
  SETTINGS_SUFFIXES.find((end) => file.name?.toLowerCase().endsWith(end) || FIRST_WORDS[end].test(textOf(file, 32)));

export const isImportSettings = (file: InputFile): boolean => suffixOf(file) !== undefined;

/** The settings that are named after a model, the likeliest first. A model that is alone takes any. */
export function settingsOfModel(files: readonly InputFile[], model = "", isAlone = true): InputFile[] {
  const keyOf = (name = ""): string => baseName(name).normalize().toLowerCase();
  const all = files.filter(isImportSettings);
  const named = all.filter((file) => keyOf(file.name) === keyOf(model) + suffixOf(file));
  return isAlone ? [...named, ...all] : named;
}

export function modelFileOf(
  { file: name, format, extensions, rig, sources, gltf }: LoadedFiles,
  settings: readonly InputFile[],
): ModelFile {
  const [clips, meshes] = [new Set(rig.motions.keys()), new Set(rig.meshes.map((mesh) => mesh.name))];
  return { name, format: format.name, settings, extensions, clips, meshes, sources, gltf };
}

/** Godot's values are JSON but for comments, calls such as `Vector3(0, 1, 0)`, and words such as `inf`. */
function godotValue(text: string): unknown {
  let depth = 0;
  const json = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|;.*|[\w.+-]+\(?|\S/g, (token) => {
    if (token.endsWith("(") || token === ")") depth += token === ")" ? -1 : 1;
    if (depth > 0 || /^[;&^]/.test(token)) return "";
    return /^(\)|nan|-?inf\w*)$/.test(token) ? "null" : token;
  });
  try {
    return JSON.parse(json);
  } catch {
    return text.trim();
  }
}

function entriesOf(text: string, suffix: SettingsSuffix): [string, unknown][] {
  if (suffix === ".meta") return [...text.matchAll(/^ *(\w+): *(\S.*)/gm)].map(([, key, it]) => [key, godotValue(it)]);
  // A value runs on until the next key or section, as the dictionary `_subresources` does.
  const entries = text.split(/^(?=[\w/]+ *=|\[\w+\])/m).map((entry) => /^([\w/]+) *=(.*)/s.exec(entry));
  return entries.flatMap((entry) => (entry ? [[entry[1], godotValue(entry[2])]] : []));
}

/** The values that `schema` names, from the first of the files that has the suffix, or else the schema's defaults. */
export function readImportSettings<Settings>(
  files: readonly InputFile[],
  suffix: SettingsSuffix,
  schema: z.ZodType<Settings>,
): Settings {
  const file = files.find((each) => suffixOf(each) === suffix);
  if (!file) return schema.parse({});
  const text = textOf(file.content instanceof Uint8Array ? { content: toUtf8(file.content) } : file);
  const fail = (why: string): never =>
    refuse("MALFORMED_BODY", `The import settings cannot be read: ${why}.`, { file: file.name });
  if (/^<{7} /m.test(text)) fail("they hold a merge conflict");
  if (!FIRST_WORDS[suffix].test(text)) fail(`they do not begin as a ${suffix} file does`);
  const read = schema.safeParse(Object.fromEntries(entriesOf(text, suffix)));
  const [fault] = read.error?.issues ?? [];
  return read.success ? read.data : fail(`for ${quote(fault.path.join("."))}, ${expectation(fault.message)}`);
}
