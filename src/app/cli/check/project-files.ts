// The files of a project. Paths are relative to its folder, with forward slashes.
import { lstat, readdir, realpath, stat } from "node:fs";
import { posix, relative, sep } from "node:path";
import picomatch from "picomatch";
import { type GlobOptions, glob } from "tinyglobby";
import { PROJECT_FILE } from "../../../../schemas/project.js";
import { RIG } from "../../../assets/formats/rig/format.js";
import { extensionOf } from "../../../assets/formats/source-file.js";
import { FORMATS } from "../../../assets/formats/table.js";

const MODEL_EXTENSIONS = FORMATS.flatMap((format) => (format === RIG ? [] : format.extensions));
export const isModel = (path: string): boolean => MODEL_EXTENSIONS.includes(extensionOf(path));
/** Blender's backups, such as .blend1, are not sources. */
export const isBlendSource = (path: string): boolean => /\.blend$/i.test(path);
export const mayBeRig = (path: string): boolean =>
  RIG.extensions.includes(extensionOf(path)) && posix.basename(path) !== PROJECT_FILE;
export const withoutExtension = (path: string): string => path.replace(/\.\w+(\.gz)?$/i, "");
/** `hero` for `hero@Walk.fbx`, as Unity names animation files, and for `hero.fbx`. */
export const characterOf = (path: string): string => withoutExtension(path).replace(/(?<=[^/])@[^/@]*$/, "");

export const pathFrom = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, "/");

/** The same for names that differ only in letter case, or in how an accented letter is spelled. */
export const folded = (path: string): string => path.normalize("NFC").toLowerCase();

/** With accented letters as one character and as two, since file systems differ. */
export const spellingsOf = (pattern: string): string[] => [
  ...new Set([pattern, pattern.normalize("NFC"), pattern.normalize("NFD")]),
];

export class ProjectFiles {
  /** The folders that could not be listed. */
  readonly unreadable = new Set<string>();
  readonly #options: GlobOptions;
  #all: Promise<string[]> | undefined;

  constructor(folder: string, ignore: string | readonly string[] = []) {
    // tinyglobby drops a broken link and an unreadable folder without a word, and either may hide an asset.
    const fs = {
      realpath: (path: string, done: (error: null, real: string) => void) =>
        realpath(path, (error, real) => done(null, error ? path : real)),
      stat: (path: string, done: Parameters<typeof lstat>[2]) =>
        stat(path, (error, found) => (error ? lstat(path, {}, done) : done(null, found))),
      readdir: (path: string, options: { withFileTypes: true }, done: (error: null, entries: unknown) => void) =>
        readdir(path, options, (error, entries) => {
          if (error && !["ENOENT", "ENOTDIR"].includes(error.code ?? "")) this.unreadable.add(pathFrom(folder, path));
          done(null, entries);
        }),
    } as GlobOptions["fs"];
    this.#options = { cwd: folder, fs, ignore: ["**/node_modules/**", ignore].flat().flatMap(spellingsOf) };
  }

  /** In the same order on every machine. Folders that start with a dot are entered only if a pattern names them. */
  async matching(patterns: string | readonly string[]): Promise<string[]> {
    return (await glob([patterns].flat().flatMap(spellingsOf), this.#options)).sort();
  }

  /** Every file that could be a source or an export. */
  all(): Promise<string[]> {
    this.#all ??= this.matching("**").then((paths) =>
      paths.filter((path) => isBlendSource(path) || isModel(path) || mayBeRig(path)),
    );
    return this.#all;
  }

  async matchingInAnyCase(patterns: readonly string[]): Promise<string[]> {
    const [wanted, unwanted] = [false, true].map((isNegated) =>
      patterns.filter((each) => each.startsWith("!") === isNegated).map((each) => folded(each.replace(/^!/, ""))),
    );
    const matches = picomatch(wanted, { ignore: unwanted });
    const alike = (await this.all()).filter((path) => matches(folded(path)));
    return [...new Set([...(await this.matching(patterns)), ...alike])].sort();
  }
}
