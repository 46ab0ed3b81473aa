import type { RigDocument } from "../../schemas/document.js";

/** A file's bytes, already inflated. */
export interface SourceFile {
  readonly name: string | undefined;
  readonly bytes: Uint8Array;
}

/** What a reader makes of its files. A document's names are unique, and a file's need not be. */
export interface Imported {
  readonly document: RigDocument;
  /** The file's own name for each bone that can stand for one of a rig's, by the document's name. */
  readonly boneNames: ReadonlyMap<string, string>;
  /** For each mesh, the names that it goes by in the file, the surest first. */
  readonly meshNames: ReadonlyMap<string, readonly string[]>;
}

/** A path's last step, whichever way its slashes lean. */
export const baseName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
