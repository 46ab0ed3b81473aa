import type { Limits } from "../../../../schemas/limits.js";
import { Refusal, refuse } from "../../../core/issues/refusal.js";
import { reserveMemory } from "../../../core/model/memory.js";
import type { Content } from "../parts.js";
import { decodeCbor, looksLikeCbor } from "./cbor.js";
import { inflateChecked } from "./inflate.js";
import { decodeJson, survey } from "./json.js";
import { startsWith, toUtf8 } from "./text.js";

function refuseIfTooLarge(size: number, limits: Limits, when = ""): void {
  if (size > limits.body_bytes) refuse("BODY_TOO_LARGE", `The body is over ${limits.body_bytes} bytes${when}.`);
}

/** Gunzips the bytes if they are gzip, stopping as soon as they pass the limit. */
export function inflate(bytes: Uint8Array, limits: Limits): Uint8Array {
  refuseIfTooLarge(bytes.length, limits);
  if (!startsWith(bytes, [0x1f, 0x8b])) return bytes;
  try {
    return inflateChecked(bytes, 2 ** 18, (size) => {
      refuseIfTooLarge(size, limits, " when inflated");
      // The chunks, and then their joined copy.
      reserveMemory("Inflating", 2 * size);
    });
  } catch (error) {
    if (error instanceof Refusal) throw error;
    return refuse("MALFORMED_BODY", `The body is not valid gzip: ${(error as Error).message}.`);
  }
}

/** Refuses JSON or CBOR that `decode` would refuse for its size or its number of containers. */
export function checkWithinLimits(bytes: Uint8Array, limits: Limits): void {
  refuseIfTooLarge(bytes.length, limits);
  if (looksLikeCbor(bytes)) decodeCbor(bytes, limits);
  else survey(bytes, limits);
}

const ascii = (text: string): number[] => [...new TextEncoder().encode(text)];
const BLEND_ADVICE = "a .blend file. Make a rig document from it with `rigproof extract`";

const OTHER_FORMATS: [signature: number[], what: string][] = [
  [ascii("BLENDER"), BLEND_ADVICE],
  [[0x28, 0xb5, 0x2f, 0xfd], `Zstandard data, perhaps ${BLEND_ADVICE}`],
];

/** The value that JSON or CBOR content holds. The encoding is told from the bytes. */
export function decode(content: Content, limits: Limits): unknown {
  if (typeof content === "string") return decode(new TextEncoder().encode(content), limits);
  if (content instanceof ArrayBuffer) return decode(new Uint8Array(content), limits);
  if (!(content instanceof Uint8Array)) return content;

  const bytes = inflate(content, limits);
  if (bytes.length === 0) refuse("MALFORMED_BODY", "The body is empty; expected a rig document as JSON or CBOR.");
  const other = OTHER_FORMATS.find(([signature]) => startsWith(bytes, signature));
  if (other) refuse("MALFORMED_BODY", `Expected a rig document, but this is ${other[1]}.`);
  return looksLikeCbor(bytes) ? decodeCbor(bytes, limits) : decodeJson(toUtf8(bytes), limits);
}
