import { decode, type TagDecoder } from "cborg";
import {
  float32ArrayDecoder,
  float64ArrayDecoder,
  int32ArrayDecoder,
  uint8ArrayDecoder,
  uint16ArrayDecoder,
  uint32ArrayDecoder,
} from "cborg/taglib";
import type { Limits } from "../../../../schemas/limits.js";
import { refuse } from "../../../core/issues/refusal.js";
import { checkStructure } from "./structure-limits.js";
import { startsWith } from "./text.js";

const [BYTES, TEXT, ARRAY, MAP, TAG] = [2, 3, 4, 5, 6];
const INDEFINITE = 31;
const BREAK = 0xff;
const SELF_DESCRIBED = [0xd9, 0xd9, 0xf7];

/** RFC 8746's little-endian typed arrays. */
const TAGS: Record<number, TagDecoder> = {
  64: uint8ArrayDecoder,
  69: uint16ArrayDecoder,
  70: uint32ArrayDecoder,
  78: int32ArrayDecoder,
  85: float32ArrayDecoder,
  86: float64ArrayDecoder,
};

/** A document is a map, and no text starts with a map's first byte. */
export const looksLikeCbor = (bytes: Uint8Array): boolean => bytes[0] >> 5 === MAP || startsWith(bytes, SELF_DESCRIBED);

const malformed = (cause: string): never => refuse("MALFORMED_BODY", `The body is not valid CBOR: ${cause}.`);

/** Walks the items' heads, so that depth, counts and claimed lengths are checked before anything is allocated. */
export function surveyCbor(bytes: Uint8Array, limits: Limits): void {
  const itemsLeft = [1];
  let containers = 0;
  let at = 0;
  while (itemsLeft.length > 0) {
    const depth = itemsLeft.length;
    if (itemsLeft[depth - 1] === 0 || (itemsLeft[depth - 1] === Infinity && bytes[at] === BREAK)) {
      if (itemsLeft.pop() === Infinity) at++;
      continue;
    }
    itemsLeft[depth - 1]--;
    const start = at;
    const major = bytes[at] >> 5;
    const minor = bytes[at++] & 31;
    let argument = minor < 24 ? minor : 0;
    if (minor >= 24 && minor < 28) for (let i = 0; i < 1 << (minor - 24); i++) argument = argument * 256 + bytes[at++];
    if (at > bytes.length) malformed("it is cut short");
    if (major < BYTES || major > TAG) continue;

    if (major !== TAG && argument > bytes.length - at) {
      malformed(`the item at byte ${start} claims a length of ${argument}, and ${bytes.length - at} bytes are left`);
    }
    if (major !== TEXT) checkStructure(major === BYTES ? 0 : depth, ++containers, limits);
    if (major < ARRAY) at += argument;
    else if (major === TAG) itemsLeft.push(1);
    else itemsLeft.push(minor === INDEFINITE ? Infinity : major === MAP ? 2 * argument : argument);
  }
}

export function decodeCbor(bytes: Uint8Array, limits: Limits): unknown {
  const item = startsWith(bytes, SELF_DESCRIBED) ? bytes.subarray(SELF_DESCRIBED.length) : bytes;
  surveyCbor(item, limits);
  try {
    return decode(item, { tags: TAGS, rejectDuplicateMapKeys: true, allowBigInt: false });
  } catch (error) {
    return malformed((error as Error).message.replace("CBOR decode error: ", "").slice(0, 200));
  }
}
