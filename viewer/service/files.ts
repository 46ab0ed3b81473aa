// From the files that were dropped or picked to a source.
import type { RigReply } from "../../schemas/replies.js";
import type { Report } from "../../schemas/report.js";
import type { InputFile } from "../../src/document/parts.js";
import { type Call, liveSource, type Options, readRig } from "../data/live-source.js";
import type { Source } from "../data/source.js";

export interface Files {
  readonly rig?: File;
  readonly exported: readonly File[];
}

export const NO_FILES: Files = { exported: [] };

const IS_BLEND = /\.blend\d*$/i;
const IS_IMAGE = /\.(png|jpe?g|webp|ktx2|tga|bmp)$/i;
const IS_EXPORT = /\.(glb|gltf|bin|smd|fbx)(\.gz)?$/i;

const inputOf = (file: File): InputFile => ({ name: file.name, content: file });

/**
 * Copies files into memory, since a browser cannot read one again once it has been exported anew.
 * A glTF's textures are left out.
 */
export async function takeIn(files: readonly File[]): Promise<File[]> {
  const blend = files.find(({ name }) => IS_BLEND.test(name));
  if (blend) {
    const command = `rigproof extract "${blend.name}" -o rig.json`;
    throw new Error(`Only Blender can read a .blend file. Run \`${command}\`, then drop rig.json here.`);
  }
  const wanted = files.filter(({ name }) => !IS_IMAGE.test(name));
  if (wanted.length === 0) throw new Error("An image is neither a rig document nor an export.");
  const copy = async (file: File): Promise<File> => {
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error(`${file.name} cannot be read. If it is a folder, drop the files that are in it.`);
    });
    return new File([bytes], file.name);
  };
  return Promise.all(wanted.map(copy));
}

/** Adds dropped files to those that are open. A second rig starts afresh; of two documents, one is the export. */
export async function sortFiles(call: Call, dropped: readonly File[], open: Files): Promise<Files> {
  const documents = dropped.filter(({ name }) => !IS_EXPORT.test(name));
  if (documents.length === 0) return { rig: open.rig, exported: dropped };
  // An export has clips, never actions.
  const firstIsRig = documents.length === 1 || (await readRig(call, inputOf(documents[0]))).actions?.length;
  const rig = documents[firstIsRig ? 0 : 1];
  const exported = dropped.filter((file) => file !== rig);
  return { rig, exported: exported.length > 0 || open.rig ? exported : open.exported };
}

export const namesOf = (files: readonly File[]): string => files.map(({ name }) => name).join(", ");

/** An export that has no rig is shown as the rig that it holds. */
export async function openFiles(call: Call, { rig, exported }: Files, options: Options): Promise<Source> {
  if (!rig) {
    const imported = await call<RigReply>("import", { file: exported.map(inputOf) }, options);
    const parts = { rig: [{ content: imported }] };
    return liveSource(call, { title: namesOf(exported), parts, options, report: imported.verification });
  }
  const parts = { rig: [inputOf(rig)], export: exported.map(inputOf) };
  const title = exported.length > 0 ? `${rig.name} against ${namesOf(exported)}` : rig.name;
  return liveSource(call, { title, parts, options, report: await call<Report>("verify", parts, options) });
}
