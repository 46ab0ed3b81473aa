// Keeps a command's outputs from replacing its inputs or each other, and from having misleading names.
import { fstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { failedTo, UsageError } from "./exit.js";

export const isStandardStream = (path: string | undefined): path is "-" | undefined =>
  path === undefined || path === "-";

export const lastExtension = (path = ""): string => extname(path).slice(1).toLowerCase();

/** The extensions that fit each form of output, beside the form's own name. */
const OTHER_EXTENSIONS: Record<string, readonly string[]> = {
  text: ["txt", "log"],
  json: ["txt"],
  ndjson: ["jsonl", "txt"],
  glb: ["vrm"],
  html: ["htm"],
  md: ["markdown", "txt"],
};

function checkExtension(path: string, form: string): void {
  const extension = lastExtension(path);
  const fitting = [form, ...(OTHER_EXTENSIONS[form] ?? [])];
  if (extension === "" || fitting.includes(extension)) return;
  throw new UsageError(`${path} would hold ${form}, not ${extension}. Give it another extension.`);
}

/** The same for every name of one file. A device or a pipe has none, since writing to it replaces nothing. */
function identityOf(path: string, descriptor: number): string | undefined {
  const found = isStandardStream(path)
    ? fstatSync(descriptor, { bigint: true })
    : statSync(path, { bigint: true, throwIfNoEntry: false });
  if (found) return found.isFile() ? `${found.dev} ${found.ino}` : undefined;
  const future = join(realpathSync(dirname(path)), basename(path));
  return process.platform === "linux" ? future : future.toLowerCase();
}

export class FileGuard {
  readonly #inputs = new Set<string>();
  readonly #outputs = new Map<string, string>();

  /** Refuses if an output is this file. */
  willRead(path: string): void {
    let identity: string | undefined;
    try {
      identity = identityOf(path, 0);
    } catch {
      // The reader says why the file cannot be reached.
    }
    if (identity === undefined) return;
    this.#inputs.add(identity);
    const output = this.#outputs.get(identity);
    if (output !== undefined) throw new UsageError(`${output} is an input; write somewhere else.`);
  }

  /** Refuses if the file is an input or another output, or if its extension does not fit the `form`, such as `glb`. */
  willWrite(path = "-", form = lastExtension(path)): void {
    const name = isStandardStream(path) ? "Standard output" : path;
    let identity: string | undefined;
    try {
      identity = identityOf(path, 1);
    } catch (error) {
      failedTo(`write ${path}`)(error);
    }
    if (identity === undefined) return;
    if (this.#inputs.has(identity)) throw new UsageError(`${name} is an input; write somewhere else.`);
    const other = this.#outputs.get(identity);
    if (other !== undefined && !(isStandardStream(path) && other === name)) {
      throw new UsageError(`${name} would hold two outputs; give each its own file.`);
    }
    checkExtension(path, form);
    this.#outputs.set(identity, name);
  }
}
