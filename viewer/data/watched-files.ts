// What `rigproof view` tells its page about the files on its command line.
import type { Report } from "../../schemas/report.js";
import type { Side } from "../state/files.js";
import type { Options } from "./live-source.js";

/** The reply, in CBOR, waits for a revision later than `after` in the query. `held` is the one whose files the page has. */
export const WATCH_ROUTE = "view/files";

/** A POST here has Blender export the .blend file, and is answered with the new file and its report. */
export const EXPORT_ROUTE = "view/export";

/** A file that `repair` or `export` made, in base64, with its report. */
export interface Remedied {
  readonly file: string;
  readonly verification: Report;
}

export interface WatchedFile {
  readonly name: string;
  readonly content: Uint8Array;
}

export interface WatchedFiles {
  readonly revision: number;
  /** Those for which the command line names files. */
  readonly sides: readonly Side[];
  readonly options: Options;
  /** A file was saved and is being read. The files follow in a later revision. */
  readonly isReading: boolean;
  /** Each is given if it has changed since `held`, and is empty if it could not be read. */
  readonly rig?: readonly WatchedFile[];
  readonly export?: readonly WatchedFile[];
  /** Why a file could not be read. */
  readonly faults: readonly string[];
}
