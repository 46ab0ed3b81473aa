// Finds which side each dropped file belongs to, or why it has no place on the page.
import type { RigReply } from "../../schemas/replies.js";
import { shellWord } from "../../src/core/issues/wording.js";
import type { Call } from "../data/live-source.js";
import {
  extensionOf,
  type Files,
  formatOf,
  type HeldFile,
  isCompanionOf,
  type Side,
  sideOf,
  withRole,
} from "../state/files.js";
import { type Drop, type Event, isFinal, type Notice } from "../state/state.js";

const IS_BLEND = /\.blend\d*$/i;
const COMPANIONS = ["bin", "import", "meta", "png", "jpg", "jpeg", "webp", "ktx2", "tga", "bmp"];
const DOCUMENTS = ["json", "cbor"];

/** The page itself has found the file to be of no use. */
class Unusable extends Error {}

function blendAdvice(blend: string, names: readonly string[]): string {
  const exported = names.find((name) => formatOf({ name }) !== "document") ?? "";
  const command = `rigproof view ${shellWord(blend, "character.blend")} ${shellWord(exported, "character.glb")}`;
  return `Only Blender can read a .blend file. Run \`${command}\`, with the paths of your files. It opens this page with both.`;
}

/** The service cannot read a glTF before its buffers have come, so the page finds their names itself. */
export async function withCompanionNames(file: HeldFile): Promise<HeldFile> {
  if (!/\.gltf$/i.test(file.name)) return file;
  try {
    const json: Record<string, { uri?: string }[] | undefined> = JSON.parse(await file.content.text());
    const [buffers, images] = [json.buffers, json.images].map((entries = []) =>
      entries.flatMap(({ uri }) => (!uri || /^data:/i.test(uri) ? [] : decodeURIComponent(uri))),
    );
    return { ...file, buffers, images };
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
  return withCompanionNames({ name: file.name, content: new Blob([bytes]), role: "export" });
}

/** A model or a document that is broken still takes its side, so that the verdict on its last version cannot stand. */
async function sideFor(call: Call, file: HeldFile, picked: Side | undefined): Promise<Side> {
  if (formatOf(file) !== "document") {
    if (picked === "rig") throw new Unusable("It is an export, not a rig document.");
    return "export";
  }
  if (picked) return picked;
  const read = await call<RigReply>("import", { file: [file] }, {}).catch((error: unknown) => {
    if (!isFinal(error) || !DOCUMENTS.includes(extensionOf(file.name))) throw error;
  });
  // An export has clips, never actions.
  return read?.clips?.length && !read.actions?.length ? "export" : "rig";
}

/** `held` are the files that the page already has. A failure that says nothing about a file is thrown. */
export async function examine(call: Call, { files, side }: Drop, held: Files): Promise<Event> {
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
      copies.push(await copyOf(file));
    });
  }
  const models = copies.filter((copy) => formatOf(copy) !== "document");
  const owners = side || models.length === 0 ? [...held, ...models] : models;
  for (const copy of copies) {
    await attempt(copy.name, async () => {
      if (isCompanionOf(owners, copy.name)) return usable.push({ ...copy, role: "companion" });
      if (COMPANIONS.includes(extensionOf(copy.name)))
        throw new Unusable("Drop it together with the model that it belongs to.");
      const namesake = side ? undefined : held.find(({ name }) => name === copy.name);
      return usable.push({ ...copy, role: await sideFor(call, copy, side ?? (namesake && sideOf(namesake))) });
    });
  }
  return { type: "examined", usable, notices };
}
