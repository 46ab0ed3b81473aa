// A source's rig documents. Blender is started only if the cache does not have them.
import { stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { InputFile } from "../../../assets/document/parts.js";
import { RIG_PART } from "../../operations/rig-part.js";
import { type Extraction, extractRigs, isBlend } from "../blender/extract.js";
import { blenderVersionFor } from "../blender/run-blender.js";
import { failedTo } from "../exit.js";
import { readFiles } from "../inputs.js";
import { areCurrent, type Digests, digestOf, digestOfFile, digestOfInputs, digestsOf, type Slot } from "./cache.js";
import type { ProjectRun } from "./project-run.js";

/** What is known of a source without loading its rigs, which can be large. */
interface Known {
  /** It changes if anything does that the rigs depend on. */
  readonly digest: string;
  /** The other files that a .blend file names, by their absolute paths. */
  readonly libraries: Digests;
  /** The absolute paths of the files that its collection exporters write. */
  readonly exported: readonly string[];
  /** Where it lay, if it names other files. A copy of the project elsewhere names its own. */
  readonly place?: string;
}

export type OpenSource = Known & { rigs(): Promise<InputFile[]> };
type Choice = Pick<Extraction, "armature" | "frames">;

export async function openSource(run: ProjectRun, source: string, choice: Choice = {}): Promise<OpenSource> {
  const { folder, flags, guard, cache, limits } = run;
  const path = join(folder, source);
  guard.willRead(path);
  if (!isBlend(source)) {
    const rigs = await readFiles(path, RIG_PART, { limits, guard });
    return { digest: digestOfInputs(rigs), libraries: {}, exported: [], rigs: async () => rigs };
  }
  const content = await digestOfFile(path).catch(failedTo(`read ${path}`));
  const key = [content, await blenderVersionFor(path, flags), flags.trustScripts];
  const [slot, rigsSlot] = ["extracted", "rigs"].map((kind): Slot => [kind, source, choice]);

  const extract = async (): Promise<[Known, InputFile[]]> => {
    const startedAt = Date.now();
    const { rigs, exported, libraries: paths } = await extractRigs(path, { ...flags, ...choice });
    const libraries = await digestsOf(folder, paths);
    const digest = digestOf(JSON.stringify([key, libraries]), digestOfInputs(rigs));
    const known = { digest, libraries, exported, place: paths.length + exported.length ? resolve(path) : undefined };
    // A file that was saved while Blender ran may not be the one that it read.
    const times = await Promise.all([path, ...paths].map((each) => stat(each).catch(() => undefined)));
    if (times.every((time) => !time || time.ctimeMs < startedAt || time.ctimeMs > Date.now() + 1)) {
      await cache.set(rigsSlot, digest, rigs);
      await cache.set(slot, key, known);
    }
    return [known, rigs];
  };

  const kept = await cache.get<Known>(slot, key);
  const isKept = kept && [undefined, resolve(path)].includes(kept.place) && (await areCurrent(folder, kept.libraries));
  let [known, rigs] = isKept ? [kept, undefined] : await extract();
  for (const library of Object.keys(known.libraries)) guard.willRead(library);
  const load = async (): Promise<InputFile[]> =>
    (rigs ??= (await cache.get<InputFile[]>(rigsSlot, known.digest)) ?? (await extract())[1]);
  return { ...known, rigs: load };
}
