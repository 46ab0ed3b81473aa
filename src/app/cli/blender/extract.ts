// Running the extractor in the user's Blender.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "../exit.js";
import { type Blender, type BlenderSettings, withBlender } from "./run-blender.js";

export interface Extraction extends BlenderSettings {
  readonly armature?: string;
  readonly frames?: string;
  readonly action?: readonly string[];
  /** Whether what the modifiers make is recorded on every frame even of large meshes, as fitting to it needs. */
  readonly everyFinalPose?: boolean;
  /** Whether documents are JSON. By default they are CBOR, which is smaller and quicker. */
  readonly asJson?: boolean;
}

export interface ExtractedRigs {
  /** A rig document for each armature. A file without one has a single rig with no bones. */
  readonly rigs: readonly Uint8Array[];
  /** The name of each rig's armature. */
  readonly armatures: readonly string[];
  /** The absolute paths of the libraries, images, caches and other files that the .blend names. */
  readonly libraries: readonly string[];
  /** The absolute paths that its collection exporters write to. */
  readonly exported: readonly string[];
}

/** What `extract.py --all-armatures` writes to its output. */
type Index = Pick<ExtractedRigs, "libraries" | "exported"> & { rigs: { armature: string; file: string }[] };

export const isBlend = (path: string): boolean => /\.blend\d*$/i.test(path);

const OUTPUT = "output.json";
const flag = (name: string, value: string | undefined): string[] => (value === undefined ? [] : [`--${name}=${value}`]);

/** A script that runs the extractor, and the arguments that go before the extractor's flags. */
export type Script = readonly [path: string, ...args: string[]];
const EXTRACTOR: Script = ["blender/extract.py"];

/** Gives the file that a script writes in Blender's folder. A script that refuses says why in output.json. */
export async function runScript(
  path: string,
  blender: Blender,
  [script, ...args]: Script,
  result: string,
): Promise<Buffer> {
  const exit = await blender.run(script, args);
  const written = await readFile(join(blender.folder, exit.code === 0 ? result : OUTPUT)).catch(() => undefined);
  if (exit.code === 0 && written) return written;
  if (written?.toString("utf8", 0, 8) !== '{"error"') throw await blender.failure(exit);
  throw new UsageError(`${path}: ${(JSON.parse(written.toString()) as { error: string }).error}`);
}

function runExtractor(path: string, blender: Blender, extraction: Extraction, script: Script): Promise<Buffer> {
  const { armature, frames, action = [], everyFinalPose, asJson } = extraction;
  const flags = [
    ...flag("output", join(blender.folder, OUTPUT)),
    ...flag("armature", armature),
    ...flag("frames", frames),
    ...action.flatMap((name) => flag("action", name)),
    ...(everyFinalPose ? ["--every-final-pose"] : []),
    ...(asJson ? [] : ["--cbor"]),
  ];
  return runScript(path, blender, [...script, ...flags], OUTPUT);
}

/** The rig document of a .blend file's one armature, or of the one that is named. */
export const extractRig = (path: string, extraction: Extraction): Promise<Uint8Array> =>
  withBlender(path, extraction, (blender) => runExtractor(path, blender, extraction, EXTRACTOR));

/** As `extractRigs`, for a caller that has more work for the same Blender. */
export async function extractRigsIn(
  path: string,
  blender: Blender,
  extraction: Extraction,
  script = EXTRACTOR,
): Promise<ExtractedRigs> {
  const index = await runExtractor(path, blender, extraction, [...script, "--all-armatures"]);
  const { rigs, ...paths }: Index = JSON.parse(index.toString());
  const documents = await Promise.all(rigs.map(({ file }) => readFile(join(blender.folder, file))));
  return { rigs: documents, armatures: rigs.map(({ armature }) => armature), ...paths };
}

/** Every armature that moves a mesh, or the one that is named. */
export const extractRigs = (path: string, extraction: Extraction): Promise<ExtractedRigs> =>
  withBlender(path, extraction, (blender) => extractRigsIn(path, blender, extraction));
