// What the JSON and CBOR writers share.
import { refuse } from "../../../core/issues/refusal.js";

/** A buffer that grows. A writer calls `reserve`, fills `bytes` from `length` on, and moves `length`. */
export class ByteWriter {
  bytes: Uint8Array<ArrayBuffer>;
  view: DataView;
  length = 0;

  constructor(buffer = new ArrayBuffer(4096)) {
    this.bytes = new Uint8Array(buffer);
    this.view = new DataView(buffer);
  }

  reserve(count: number): void {
    const needed = this.length + count;
    if (needed <= this.bytes.length) return;
    const larger = new Uint8Array(needed + Math.max(needed >>> 1, 1024));
    larger.set(this.written());
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }

  byte(value: number): void {
    this.reserve(1);
    this.bytes[this.length++] = value;
  }

  append(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  ascii(text: string): void {
    this.reserve(text.length);
    const { bytes, length } = this;
    for (let i = 0; i < text.length; i++) bytes[length + i] = text.charCodeAt(i);
    this.length += text.length;
  }

  /** A view, not a copy. */
  written(): Uint8Array<ArrayBuffer> {
    return this.bytes.subarray(0, this.length);
  }
}

export type NumberArray = Uint8Array | Uint16Array | Uint32Array | Int32Array | Float32Array | Float64Array;

export const isNumberArray = (value: unknown): value is NumberArray => ArrayBuffer.isView(value);

const UTF8 = new TextEncoder();
const NOT_ASCII = /[^ -~]/;

/** The text's UTF-8 bytes, or nothing if its character codes are those bytes already. */
export const utf8UnlessAscii = (text: string): Uint8Array | undefined =>
  NOT_ASCII.test(text) ? UTF8.encode(text) : undefined;

/** `key` is the nearest key above the number. */
export function refuseNonFinite(value: number, key: string): never {
  return refuse(
    "NON_FINITE",
    `The result${key && `'s \`${key}\``} holds ${value}. Some input is too large or singular.`,
  );
}

export function bytesOf(write: (out: ByteWriter) => void): Uint8Array<ArrayBuffer> {
  const out = new ByteWriter();
  write(out);
  return out.written();
}
