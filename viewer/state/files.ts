// The files that the page holds. A drop replaces a whole side, and only the + button adds to one.

export type Side = "rig" | "export";

export interface HeldFile {
  readonly name: string;
  readonly content: Blob;
  /** A companion is a buffer, an image or the import settings of an export. */
  readonly role: Side | "companion";
  /** The names of the files that a glTF cannot be read without. */
  readonly buffers?: readonly string[];
  /** The names of its textures, which only a repair needs. */
  readonly images?: readonly string[];
}

export type Files = readonly HeldFile[];

export const withRole = (files: Files, role: HeldFile["role"]): Files => files.filter((file) => file.role === role);

export const sideOf = ({ role }: HeldFile): Side => (role === "rig" ? "rig" : "export");

/** The armatures of one .blend file share its name. */
export const namesOf = (files: Files): string[] => [...new Set(files.map(({ name }) => name))];

export const extensionOf = (name: string): string => /\.(\w+)(\.gz)?$/.exec(name.toLowerCase())?.[1] ?? "";

export function formatOf({ name }: Pick<HeldFile, "name">): "gltf" | "fbx" | "smd" | "document" {
  const extension = extensionOf(name);
  if (["glb", "gltf", "vrm"].includes(extension)) return "gltf";
  return extension === "fbx" || extension === "smd" ? extension : "document";
}

/** A browser gives a file's name without its folder, and macOS gives accents decomposed. */
const keyOf = (path: string): string =>
  path
    .replace(/.*[\\/]/, "")
    .normalize()
    .toLowerCase();

const isAmong = (names: readonly string[], name: string): boolean => names.some((each) => keyOf(each) === keyOf(name));

export const isCompanionOf = (files: Files, name: string): boolean =>
  withRole(files, "export").some(({ name: model, buffers = [], images = [] }) =>
    isAmong([...buffers, ...images, `${model}.import`, `${model}.meta`], name),
  );

export const missingBuffers = (files: Files): string[] =>
  files.flatMap(({ buffers = [] }) => buffers).filter((name) => !isAmong(namesOf(files), name));

/** The export's files, without its textures. */
export const exportedFiles = (files: Files): Files =>
  files.filter(({ role, name }) => role !== "rig" && !files.some(({ images = [] }) => isAmong(images, name)));

export const canBeChecked = (files: Files): boolean =>
  files.length > 0 &&
  missingBuffers(files).length === 0 &&
  withRole(files, "companion").every(({ name }) => isCompanionOf(files, name));

/** An export that goes takes its companions with it. */
export function withoutFile(files: Files, { name, role }: HeldFile): Files {
  const kept = files.filter((file) => file.name !== name || file.role !== role);
  return kept.filter((file) => file.role !== "companion" || isCompanionOf(kept, file.name));
}

/** A file takes the place of its namesake, and a glTF never inherits a buffer that came before it. */
export function withAdded(files: Files, added: Files): Files {
  const isOutdated = (held: HeldFile): boolean =>
    added.some((file) => file.role === held.role && keyOf(file.name) === keyOf(held.name)) ||
    (held.role === "companion" && isCompanionOf(added, held.name));
  return [...files.filter((held) => !isOutdated(held)), ...added];
}

/** Companions that the export names and still lacks complete it, since they are not an export of their own. */
export function withDropped(files: Files, dropped: Files): Files {
  const completes = ({ role, name }: HeldFile): boolean =>
    role === "companion" && isCompanionOf(files, name) && !isAmong(namesOf(files), name);
  const replaced = dropped.filter((file) => !completes(file)).map(sideOf);
  return [...files.filter((file) => !replaced.includes(sideOf(file))), ...dropped];
}
