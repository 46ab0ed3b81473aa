// What the JSON and CBOR writers share.
import { refuse } from "../../../core/issues/refusal.js";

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
