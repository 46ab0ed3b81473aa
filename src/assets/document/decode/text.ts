import { refuse } from "../../../core/issues/refusal.js";

export const startsWith = (bytes: Uint8Array, prefix: readonly number[]): boolean =>
  prefix.every((byte, index) => bytes[index] === byte);

/** Refuses bytes that are not valid in the encoding: a wrong guess would misspell names. */
export function decodeText(bytes: Uint8Array, encoding = "utf-8"): string {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return refuse("MALFORMED_BODY", `The text is not valid ${encoding.toUpperCase()}. Save it as UTF-8.`);
  }
}

/** Text as UTF-8 without a byte-order mark, from UTF-8 or UTF-16. */
export function toUtf8(bytes: Uint8Array): Uint8Array {
  if (startsWith(bytes, [0xef, 0xbb, 0xbf])) return bytes.subarray(3);
  if (startsWith(bytes, [0xff, 0xfe, 0, 0]) || startsWith(bytes, [0, 0])) {
    refuse("MALFORMED_BODY", "The body is UTF-32 or binary data; expected UTF-8 or UTF-16 text.");
  }
  // Without a mark, the zero half of the first ASCII character tells the order.
  const isLittle = startsWith(bytes, [0xff, 0xfe]) || bytes[1] === 0;
  const isBig = startsWith(bytes, [0xfe, 0xff]) || bytes[0] === 0;
  return isLittle || isBig ? new TextEncoder().encode(decodeText(bytes, isLittle ? "utf-16le" : "utf-16be")) : bytes;
}

/** The ASCII characters near a file's start. Without its zeros and its mark, UTF-16 reads as ASCII too. */
export const asciiHead = (bytes: Uint8Array): string =>
  String.fromCharCode(...bytes.subarray(0, 8192).filter((byte) => byte > 0 && byte < 0x80));
