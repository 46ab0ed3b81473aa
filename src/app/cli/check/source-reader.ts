// A source's rig documents. Blender is started only if the cache does not have them.
import { stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import type { InputFile } from "../../../assets/document/parts.js";
import { RIG_PART } from "../../operations/rig-part.js";
import { type Extraction, extractRigs, isBlend } from "../blender/extract.js";
import { blenderVersionFor } from "../blender/run-blender.js";
import { failedTo } from "../exit.js";
import { readFiles } from "../inputs.js";
import { digestOf, digestOfFile, type Slot } from "./cache.js";
import type { RunSettings } from "./run-settings.js";

export interface OpenSource {
  /** It changes if anything does that the rigs depend on. */
  readonly digest: string;
  /** The absolute paths of the other files that a .blend file names. */
  readonly libraries: readonly string[];
  /** The same of the files that its collection exporters write. */
  readonly exported: readonly string[];
  rigs(): Promise<InputFile[]>;
}

/** What is known of a .blend file without loading its rigs, which can be large. */
interface Extracted {
  /** Where the file lay. A copy of the project elsewhere links to other libraries. */
  readonly path: string;
  readonly libraries: readonly (readonly [path: string, digest: string])[];
  readonly exported: readonly string[];
  readonly digest: string;
}

export const digestOfInputs = (files: readonly InputFile[]): string =>
  digestOf(...files.flatMap(({ name = "", content }) => [name, content as Uint8Array]));

const digestOfLibrary = (path: string): Promise<string> => digestOfFile(path).catch(() => "missing");

export class SourceReader {
  constructor(private readonly settings: RunSettings) {}

  async #isCurrent({ path, libraries, exported }: Extracted, blend: string): Promise<boolean> {
    if (libraries.length + exported.length > 0 && path !== resolve(blend)) return false;
    for (const [library, digest] of libraries) if ((await digestOfLibrary(library)) !== digest) return false;
    return true;
  }

  async #openBlend(source: string, choice: Pick<Extraction, "armature" | "frames">): Promise<OpenSource> {
    const path = join(this.settings.folder, source);
    const content = await digestOfFile(path).catch(failedTo(`read ${path}`));
    const key = [content, await blenderVersionFor(path, this.settings), this.settings.trustScripts];
    const [slot, rigsSlot] = ["extracted", "rigs"].map((kind): Slot => [kind, source, choice]);

    const extract = async (): Promise<[Extracted, InputFile[]]> => {
      const startedAt = Date.now();
      const { rigs: documents, libraries, exported } = await extractRigs(path, { ...this.settings, ...choice });
      const rigs = documents.map((document) => ({ name: basename(source), content: document }));
      const digests = await Promise.all(libraries.map(async (each) => [each, await digestOfLibrary(each)] as const));
      const digest = digestOf(JSON.stringify([key, digests]), digestOfInputs(rigs));
      const extracted = { path: resolve(path), libraries: digests, exported, digest };
      // A file that was saved while Blender ran may not be the one that it read.
      const times = await Promise.all([path, ...libraries].map((each) => stat(each).catch(() => undefined)));
      if (times.every((time) => !time || time.ctimeMs < startedAt || time.ctimeMs > Date.now() + 1)) {
        await this.settings.cache.set(rigsSlot, extracted.digest, rigs);
        await this.settings.cache.set(slot, key, extracted);
      }
      return [extracted, rigs];
    };

    const cached = await this.settings.cache.get<Extracted>(slot, key);
    let [extracted, rigs] = cached && (await this.#isCurrent(cached, path)) ? [cached, undefined] : await extract();
    const libraries = extracted.libraries.map(([library]) => library);
    for (const library of libraries) this.settings.guard.willRead(library);
    const { digest, exported } = extracted;
    const load = async (): Promise<InputFile[]> => {
      rigs ??= (await this.settings.cache.get<InputFile[]>(rigsSlot, digest)) ?? (await extract())[1];
      return rigs;
    };
    return { digest, libraries, exported, rigs: load };
  }

  async open(source: string, choice: Pick<Extraction, "armature" | "frames">): Promise<OpenSource> {
    const path = join(this.settings.folder, source);
    this.settings.guard.willRead(path);
    if (isBlend(source)) return this.#openBlend(source, choice);
    const rigs = await readFiles(path, RIG_PART, { ...this.settings, extraction: {} });
    return { digest: digestOfInputs(rigs), libraries: [], exported: [], rigs: async () => rigs };
  }
}
