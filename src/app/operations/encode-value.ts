import type { Limits } from "../../../schemas/limits.js";
import { checkWithinLimits } from "../../assets/document/decode/decode.js";
import { ENCODINGS, type MediaType } from "../../assets/document/encode/encodings.js";
import { Refusal, refuse } from "../../core/issues/refusal.js";

/** The bytes of an operation's value. A rig document is given out only if the same limits would let it back in. */
export function encodeValue(value: object, type: MediaType, limits: Limits): Uint8Array<ArrayBuffer> {
  const bytes = ENCODINGS[type].encode(value);
  if (!("armature" in value)) return bytes;
  try {
    checkWithinLimits(bytes, limits);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const setting = error.code === "BODY_TOO_LARGE" ? "RIGPROOF_BODY_BYTES" : "RIGPROOF_CONTAINERS";
    const smaller = type === "application/json" ? "Ask for CBOR, which is smaller, or raise" : "Raise";
    refuse(
      "LIMIT_EXCEEDED",
      `The rig document would be ${bytes.length} bytes, and too large to be read again. ${smaller} ${setting}.`,
    );
  }
  return bytes;
}
