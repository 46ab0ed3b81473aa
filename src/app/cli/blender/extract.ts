// Running the extractor in the user's Blender.
import { basename } from "node:path";
import { type Blender, type BlenderSettings, withBlender } from "./run-blender.js";

export interface Extraction extends BlenderSettings {
  readonly armature?: string;
  /** Without `armature`, whether only the obvious one is taken. By default, every one that moves a mesh is. */
  readonly single?: boolean;
  readonly frames?: string;
  readonly action?: readonly string[];
  /** Whether what the modifiers make is recorded on every frame even of large meshes, as fitting to it needs. */
  readonly everyFinalPose?: boolean;
  /** Whether documents are JSON. By default they are CBOR, which is smaller and quicker. */
  readonly asJson?: boolean;
}

/** What the extractor lists in its output. */
export interface Index {
  /** A rig document for each armature. A file without one has a single rig with no bones. */
  readonly rigs: readonly { readonly armature: string; readonly file: string }[];
  /** The absolute paths of the libraries, images, caches and other files that the .blend names. */
  readonly libraries: readonly string[];
  /** The absolute paths that its collection exporters write to. */
  readonly exported: readonly string[];
}

export const isBlend = (path: string): boolean => /\.blend\d*$/i.test(path);

/** The documents of an index, each under the name of the .blend file. */
export const readRigs = (path: string, blender: Blender, { rigs }: Index) =>
  Promise.all(rigs.map(async (rig) => ({ ...rig, name: basename(path), content: await blender.read(rig.file) })));

export const extractRigs = (path: string, extraction: Extraction) =>
  withBlender(path, extraction, async (blender) => {
    const index = await blender.run<Index>({ ...extraction, kind: "extract" });
    return { ...index, rigs: await readRigs(path, blender, index) };
  });
