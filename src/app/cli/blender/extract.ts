// Running the extractor in the user's Blender.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "../exit.js";
import { type Blender, type BlenderSettings, withBlender } from "./run-blender.js";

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

/** What the extractor wrote as its output, in Blender's folder. */
async function runExtractor(
  path: string,
  blender: Blender,
  extraction: Extraction,
  ...more: string[]
): Promise<Buffer> {
  const { armature, frames, action = [] } = extraction;
  const output = join(blender.folder, "output.json");
  const args = [
    ...flag("output", output),
    ...flag("armature", armature),
    ...flag("frames", frames),
    ...action.flatMap((name) => flag("action", name)),
    ...more,
  ];
  const exit = await blender.run("blender/extract.py", args);
  const written = await readFile(output).catch(() => undefined);
  if (exit.code === 0 && written) return written;
  if (written?.toString("utf8", 0, 8) !== '{"error"') throw await blender.failure(exit);
  throw new UsageError(`${path}: ${(JSON.parse(written.toString()) as { error: string }).error}`);
}

/** The rig document of a .blend file's one armature, or of the one that is named, as JSON. */
export const extractRig = (path: string, extraction: Extraction): Promise<Uint8Array> =>
  withBlender(path, extraction, (blender) => runExtractor(path, blender, extraction));

/** Every armature that moves a mesh, or the one that is named. */
export function extractRigs(path: string, extraction: Extraction): Promise<ExtractedRigs> {
  return withBlender(path, extraction, async (blender) => {
    const index = await runExtractor(path, blender, extraction, "--all-armatures");
    const { rigs, libraries }: { rigs: { file: string }[]; libraries: string[] } = JSON.parse(index.toString());
    return { rigs: await Promise.all(rigs.map(({ file }) => readFile(join(blender.folder, file)))), libraries };
  });
}
