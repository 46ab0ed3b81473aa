import type { Limits } from "../../schemas/limits.js";
import { decodeCbor } from "../../src/assets/document/decode/cbor.js";

const UNLIMITED = { nesting: Infinity, containers: Infinity } as Limits;

/** Reads what rigproof itself wrote, which its own limits have already bounded. */
export const decodeOwn = <Value>(bytes: Uint8Array): Value => decodeCbor(bytes, UNLIMITED) as Value;
