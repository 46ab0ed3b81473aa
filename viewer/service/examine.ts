// Finds what each dropped file is, or why the page cannot use it.
import type { RigReply } from "../../schemas/replies.js";
import { Refusal } from "../../src/core/issues/refusal.js";
import type { Call } from "../data/live-source.js";
import { extensionOf, type Files, formatOf, type HeldFile, isNeededBy, withRole } from "../state/files.js";
import { type Drop, type Event, isFinal, type Notice } from "../state/state.js";

const IS_BLEND = /\.blend\d*$/i;
const IS_IMAGE = /\.(png|jpe?g|webp|ktx2|tga|bmp)$/i;
/** Between double quotes, such a name means the same to every shell. */
const IS_PLAIN_NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N} _.@+()-]*$/u;

/** The page itself has found the file to be of no use. */
class Unusable extends Error {}

function blendAdvice(blend: string, names: readonly string[]): string {
  const exported = names.find((name) => formatOf({ name }) !== "document") ?? "character.glb";
  const quoted = (name: string, otherwise: string): string => `"${IS_PLAIN_NAME.test(name) ? name : otherwise}"`;
  const command = `node dist/src/cli/main.js view ${quoted(blend, "character.blend")} ${quoted(exported, "character.glb")}`;
  return `Only Blender can read a .blend file. In rigproof's folder, run \`${command}\`, with the paths of your files. It opens this page with both.`;
}

interface GltfOutline {
  readonly meshes?: readonly unknown[];
  readonly buffers?: readonly { readonly uri?: string }[];
}

/** The service cannot read a glTF before its buffers have come, so the page finds their names itself. */
export async function withBufferNames(file: HeldFile): Promise<HeldFile> {
  if (!/\.gltf$/i.test(file.name)) return file;
  try {
    const { meshes, buffers = [] }: GltfOutline = JSON.parse(await file.content.text());
    const names = buffers.flatMap(({ uri }) => (!uri || /^data:/i.test(uri) ? [] : decodeURIComponent(uri)));
    return { ...file, lacksMeshes: !meshes?.length, buffers: names };
  } catch {
    // The check says what is wrong with it.
    return file;
  }
}

/** A browser cannot read a file again once it has been saved anew, so the page keeps a copy. */
async function copyOf(file: File): Promise<HeldFile> {
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Unusable("It cannot be read. If it is a folder, drop the files that are in it.");
  });
  return withBufferNames({ name: file.name, content: new Blob([bytes]), role: "export" });
}

async function identified(call: Call, file: HeldFile, role: Drop["role"]): Promise<HeldFile> {
  const isDocument = formatOf(file) === "document";
  if (role === "rig" && !isDocument) throw new Unusable("It is an export, not a rig document.");
  if (file.buffers?.length || file.name.toLowerCase().endsWith(".gltf.gz")) return file;
  const read = await call<RigReply>("import", { file: [file] }, {}).catch((error: unknown) => {
    // An export can be too large to be sent back as a document, and still be checked.
    if (!isDocument && error instanceof Refusal && error.code === "LIMIT_EXCEEDED") return undefined;
    throw error;
  });
  if (!read) return file;
  const { armature, actions = [], clips = [], meshes = [] } = read;
  // An export has clips, never actions.
  const isRig = isDocument && (role ? role === "rig" : actions.length > 0 || clips.length === 0);
  if (isRig) return { ...file, role: "rig", armature: armature.name ?? "Armature" };
  return { ...file, lacksMeshes: meshes.length === 0, clips: clips.map(({ name }) => name) };
}

/** `held` are the files that the page already has. A failure that says nothing about a file is thrown. */
export async function examine(call: Call, { files, role }: Drop, held: Files): Promise<Event> {
  const [copies, usable]: HeldFile[][] = [[], []];
  const notices: Notice[] = [];
  const attempt = (name: string, work: () => Promise<unknown>): Promise<unknown> =>
    work().catch((reason: unknown) => {
      if (!(reason instanceof Unusable || isFinal(reason))) throw reason;
      notices.push({ title: `${name} was not used`, reason });
    });
  const names = [...files, ...withRole(held, "export")].map(({ name }) => name);

  for (const file of files) {
    await attempt(file.name, async () => {
      if (IS_BLEND.test(file.name)) throw new Unusable(blendAdvice(file.name, names));
      if (IS_IMAGE.test(file.name)) throw new Unusable("Textures take no part in the check.");
      copies.push(await copyOf(file));
    });
  }
  for (const copy of copies) {
    await attempt(copy.name, async () => {
      const isBuffer = extensionOf(copy.name) === "bin" || isNeededBy([...held, ...copies], copy.name);
      const file: HeldFile = isBuffer ? { ...copy, role: "buffer" } : await identified(call, copy, role);
      const twin = usable.find(({ armature }) => armature !== undefined && armature === file.armature);
      if (twin) throw new Unusable(`It has the armature of ${twin.name}. To compare the two, add it as an export.`);
      usable.push(file);
    });
  }
  return { type: "examined", usable, notices };
}
