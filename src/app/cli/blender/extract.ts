// Running the extractor in the user's Blender.
import { access, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { packagePath } from "../../server/package-files.js";
import { failedTo, UsageError } from "../exit.js";
import { blenderFailure } from "./failure.js";
import { type BlenderSettings, inTemporaryFolder, runBlender } from "./run-blender.js";

export interface Extraction extends BlenderSettings {
  readonly armature?: string;
  readonly frames?: string;
  readonly action?: readonly string[];
}

export interface ExtractedRigs {
  /** A rig document for each armature, as JSON. */
  readonly rigs: readonly Uint8Array[];
  /** The absolute paths of the files that the .blend links to. */
  readonly libraries: readonly string[];
}

export const isBlend = (path: string): boolean => /\.blend\d*$/i.test(path);

const flag = (name: string, value: string | undefined): string[] => (value === undefined ? [] : [`--${name}=${value}`]);

/** What the extractor wrote as its output, in `folder`. */
async function runExtractor(path: string, folder: string, extraction: Extraction, ...more: string[]): Promise<Buffer> {
  await access(path).catch(failedTo(`read ${path}`));
  const { armature, frames, action = [], trustScripts } = extraction;
  const output = join(folder, "output.json");
  const args = [
    ...["-b", "--factory-startup", trustScripts ? "--enable-autoexec" : "--disable-autoexec", resolve(path)],
    ...["--python-exit-code", "1", "--python", packagePath("blender/extract.py"), "--"],
    ...flag("output", output),
    ...flag("armature", armature),
    ...flag("frames", frames),
    ...action.flatMap((name) => flag("action", name)),
    ...more,
  ];
  const exit = await runBlender(args, folder, extraction);
  const written = await readFile(output).catch(() => undefined);
  if (exit.code === 0 && written) return written;
  if (written?.toString("utf8", 0, 8) !== '{"error"') throw await blenderFailure(path, exit, extraction);
  throw new UsageError(`${path}: ${(JSON.parse(written.toString()) as { error: string }).error}`);
}

/** The rig document of a .blend file's one armature, or of the one that is named, as JSON. */
export const extractRig = (path: string, extraction: Extraction): Promise<Uint8Array> =>
  inTemporaryFolder((folder) => runExtractor(path, folder, extraction));

/** Every armature that moves a mesh, or the one that is named. */
export function extractRigs(path: string, extraction: Extraction): Promise<ExtractedRigs> {
  return inTemporaryFolder(async (folder) => {
    const index = await runExtractor(path, folder, extraction, "--all-armatures");
    const { rigs, libraries }: { rigs: { file: string }[]; libraries: string[] } = JSON.parse(index.toString());
    return { rigs: await Promise.all(rigs.map(({ file }) => readFile(join(folder, file)))), libraries };
  });
}
