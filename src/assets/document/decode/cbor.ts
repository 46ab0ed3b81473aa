import { decode, type TagDecoder, type Token, Tokenizer, Type } from "cborg";
import * as taglib from "cborg/taglib";
import type { Limits } from "../../../../schemas/limits.js";
import { Refusal, refuse } from "../../../core/issues/refusal.js";
import { checkStructure } from "./structure-limits.js";
import { startsWith } from "./text.js";

const MAP = 5;
const SELF_DESCRIBED = [0xd9, 0xd9, 0xf7];

/** RFC 8746's little-endian typed arrays. */
const TAGS: Record<number, TagDecoder> = {
  64: taglib.uint8ArrayDecoder,
  69: taglib.uint16ArrayDecoder,
  70: taglib.uint32ArrayDecoder,
  78: taglib.int32ArrayDecoder,
  85: taglib.float32ArrayDecoder,
  86: taglib.float64ArrayDecoder,
};

/** A document is a map, and no text starts with a map's first byte. */
export const looksLikeCbor = (bytes: Uint8Array): boolean => bytes[0] >> 5 === MAP || startsWith(bytes, SELF_DESCRIBED);

const OPTIONS = { tags: TAGS, rejectDuplicateMapKeys: true, allowBigInt: false };

/** Checks the limits on depth and on containers as the decoder asks for each item, and so before it builds that. */
class LimitedTokenizer extends Tokenizer {
  /** For each open container, how many items it still lacks. */
  readonly #itemsLeft = [1];
  #containers = 0;

  constructor(
    bytes: Uint8Array,
    private readonly limits: Limits,
  ) {
    super(bytes, OPTIONS);
  }

  override next(): Token {
    const token = super.next();
    const { type, value } = token;
    const itemsLeft = this.#itemsLeft;
    while (itemsLeft.at(-1) === 0) itemsLeft.pop();
    const depth = itemsLeft.length;
    itemsLeft[depth - 1] = type === Type.break ? 0 : itemsLeft[depth - 1] - 1;
    if (type === Type.bytes) checkStructure(0, ++this.#containers, this.limits);
    if (type.terminal) return token;
    checkStructure(depth, ++this.#containers, this.limits);
    itemsLeft.push(type === Type.tag ? 1 : type === Type.map ? 2 * value : value);
    return token;
  }
}

export function decodeCbor(bytes: Uint8Array, limits: Limits): unknown {
  const start = startsWith(bytes, SELF_DESCRIBED) ? SELF_DESCRIBED.length : 0;
  // A Buffer's slices are no copies, and so may not be aligned as a typed array needs.
  const item = new Uint8Array(bytes.buffer, bytes.byteOffset + start, bytes.length - start);
  try {
    return decode(item, { ...OPTIONS, tokenizer: new LimitedTokenizer(item, limits) });
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const cause = (error as Error).message.replace("CBOR decode error: ", "").slice(0, 200);
    return refuse("MALFORMED_BODY", `The body is not valid CBOR: ${cause}.`);
  }
}
