// The named inputs of an operation.

export interface PartSpec {
  readonly name: string;
  readonly description: string;
  /** A `rig` is a rig document; a `file` may also be in another format; a `list` is one JSON or CBOR array. */
  readonly holds: "rig" | "file" | "list";
  readonly optional?: true;
  readonly repeats?: true;
  /** The command line also reads the images that a model names. */
  readonly withImages?: true;
}

/** Bytes as they were sent, perhaps gzipped; JSON text; or a document that is already parsed. */
export type Content = Uint8Array | string | object;

export interface InputFile {
  /** The file's own name, where it has one. It is never opened. */
  readonly name?: string;
  readonly content: Content;
  /** Is given the compiled rig, which can take the place of the same content later. */
  readonly onLoad?: (rig: object) => void;
}

/** The files of each part, by the part's name. A required part has at least one. */
export type Parts = Readonly<Record<string, readonly InputFile[] | undefined>>;
