// The files on the command line, read again whenever one of them is saved.
import { EventEmitter, once } from "node:events";
import { unwatchFile, watchFile } from "node:fs";
import { resolve } from "node:path";
import type { Options } from "../../../../viewer/data/live-source.js";
import type { WatchedFile, WatchedFiles } from "../../../../viewer/data/watched-files.js";
import type { Side } from "../../../../viewer/state/files.js";
import { failureText } from "../report-text.js";

/** Polling a path also sees a file that is renamed into place, one whose folder is made anew, and one on a share. */
const POLL_MILLISECONDS = 200;
/** An exporter writes a file in pieces, and a glTF after its buffer. */
const QUIET_MILLISECONDS = 500;

/** Reads a part's files, and tells `willRead` of each path, such as a buffer's or a linked library's. */
export type ReadPart = (willRead: (path: string) => void) => Promise<WatchedFile[]>;

class WatchedPart {
  files: readonly WatchedFile[] = [];
  fault?: unknown;
  /** The revision at which `files` last changed. */
  revision = 0;
  isStale = true;
  readonly paths = new Set<string>();

  constructor(readonly read: ReadPart) {}
}

export class Watcher {
  readonly #parts: Partial<Record<Side, WatchedPart>>;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #revision = 0;
  #isReading = false;
  #quiet?: NodeJS.Timeout;
  #reading = Promise.resolve();

  constructor(
    readers: readonly (readonly [Side, ReadPart])[],
    private readonly options: Options,
  ) {
    this.#parts = Object.fromEntries(readers.map(([side, read]) => [side, new WatchedPart(read)]));
  }

  /** Throws if a file cannot be read. Later faults are for the page to show. */
  async start(): Promise<void> {
    this.#reading = this.#readStale();
    await this.#reading;
    const parts = Object.values(this.#parts);
    const failed = parts.find(({ fault }) => fault !== undefined);
    if (!failed) return;
    clearTimeout(this.#quiet);
    for (const path of parts.flatMap(({ paths }) => [...paths])) unwatchFile(path);
    throw failed.fault;
  }

  /** Waits for a revision later than `after`, and gives the files that have changed since `held`. */
  async news(after: number, held: number, signal: AbortSignal): Promise<WatchedFiles> {
    if (this.#revision <= after) await once(this.#changes, "revision", { signal }).catch(() => signal.throwIfAborted());
    const parts = Object.entries(this.#parts);
    const changed = parts.filter(([, { revision }]) => revision > held && !this.#isReading);
    return {
      revision: this.#revision,
      sides: Object.keys(this.#parts) as Side[],
      options: this.options,
      isReading: this.#isReading,
      faults: parts.flatMap(([, { fault }]) => (fault === undefined ? [] : failureText(fault))),
      ...Object.fromEntries(changed.map(([name, { files }]) => [name, files])),
    };
  }

  #watch(part: WatchedPart, path: string): void {
    if (part.paths.has(path)) return;
    part.paths.add(path);
    watchFile(path, { interval: POLL_MILLISECONDS }, (now, before) => {
      // A path with no file, such as a lost library's, is reported once with zeros.
      if (now.nlink > 0 || before.nlink > 0) this.#saved(part);
    });
  }

  #saved(part: WatchedPart): void {
    part.isStale = true;
    if (!this.#isReading) this.#announce(true);
    clearTimeout(this.#quiet);
    this.#quiet = setTimeout(() => {
      this.#reading = this.#reading.then(() => this.#readStale());
    }, QUIET_MILLISECONDS);
  }

  async #readStale(): Promise<void> {
    const parts = Object.values(this.#parts);
    const stale = parts.filter(({ isStale }) => isStale);
    if (stale.length === 0) return;
    for (const part of stale) {
      part.isStale = false;
      part.fault = undefined;
      part.files = await part
        .read((path) => this.#watch(part, resolve(path)))
        .catch((error: unknown) => {
          part.fault = error;
          return [];
        });
      part.revision = this.#revision + 1;
    }
    // A file that was saved meanwhile is read once more before the page hears of any.
    if (!parts.some(({ isStale }) => isStale)) this.#announce(false);
  }

  #announce(isReading: boolean): void {
    this.#isReading = isReading;
    this.#revision++;
    this.#changes.emit("revision");
  }
}
