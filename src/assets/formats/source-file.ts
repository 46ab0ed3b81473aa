import type { Limits } from "../../../schemas/limits.js";
import { refuse } from "../../core/issues/refusal.js";
import { decode, inflate } from "../document/decode/decode.js";
import { startsWith } from "../document/decode/text.js";
import type { InputFile } from "../document/parts.js";

const LFS_POINTER = [...new TextEncoder().encode("version https://git-lfs")];

/** A path's last step, whichever way its slashes lean. */
export const baseName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);

/** In lower case, and without a last `.gz`. */
export const extensionOf = (path = ""): string => /\.(\w+)(\.gz)?$/.exec(path.toLowerCase())?.[1] ?? "";

/** A file that was given, inflated if it was gzipped. */
export class SourceFile {
  readonly name: string | undefined;
  /** Empty if the file came as a value that is already parsed. */
  readonly bytes: Uint8Array = new Uint8Array(0);
  #value: unknown;

  constructor(
    { name, content }: InputFile,
    readonly limits: Limits,
  ) {
    this.name = name;
    if (typeof content === "string") this.bytes = inflate(new TextEncoder().encode(content), limits);
    else if (content instanceof ArrayBuffer) this.bytes = inflate(new Uint8Array(content), limits);
    else if (content instanceof Uint8Array) this.bytes = inflate(content, limits);
    else this.#value = content;
    if (startsWith(this.bytes, LFS_POINTER)) {
      refuse("MALFORMED_BODY", "This is a Git LFS pointer in place of the file. Fetch the file with `git lfs pull`.");
    }
  }

  /** Whether it is parsed, or starts with a brace and a key. A buffer's numbers all but never spell that. */
  get isJson(): boolean {
    const head = String.fromCharCode(...this.bytes.subarray(0, 256).filter(Boolean));
    return this.#value !== undefined || /^[\s\xef\xbb\xbf\xfe\xff]*\{\s*"/.test(head);
  }

  /** The content as JSON or CBOR, parsed once. Throws a Refusal if it is neither. */
  value(): unknown {
    this.#value ??= decode(this.bytes, this.limits);
    return this.#value;
  }
}
