// Buffer views that meshopt has compressed.
import type { MeshoptDecoder } from "meshoptimizer/decoder";
import { refuse } from "../../../../core/issues/refusal.js";
import { invalid, type Meshopt } from "./schema.js";

export const MESHOPT = ["EXT_meshopt_compression", "KHR_meshopt_compression"] as const;

/** The decoder trusts these rules of the extension. */
function isDecodable({ mode, filter, byteStride: stride, count }: Meshopt): boolean {
  if (mode !== "ATTRIBUTES") {
    return filter === "NONE" && (stride === 2 || stride === 4) && (mode === "INDICES" || count % 3 === 0);
  }
  if (filter === "NONE" || filter === "EXPONENTIAL") return stride % 4 === 0;
  return stride === 8 || (stride === 4 && filter !== "QUATERNION");
}

/** A filtered number is a 24-bit integer under an 8-bit exponent of two. Zeros are exact at any exponent. */
function exponentialStep(unfiltered: ArrayBuffer, start: number, end: number): number {
  const words = new Int32Array(unfiltered).subarray(start / 4, end / 4);
  return 2 ** words.reduce((most, word) => (word << 8 === 0 ? most : Math.max(most, word >> 24)), -Infinity);
}

/** A filtered quaternion's fourth short holds the integer that stands for 1/√2, apart from its lowest two bits. */
function quaternionStep(unfiltered: ArrayBuffer, start: number, end: number): number {
  const shorts = new Int16Array(unfiltered).subarray(start / 2, end / 2);
  return shorts.reduce((most, short, at) => (at % 4 === 3 ? Math.max(most, Math.SQRT1_2 / (short | 3)) : most), 0);
}

/** The view's bytes. After a lossy filter, `stepIn` says how coarsely a range of them was stored. */
export function decodeMeshopt(decoder: typeof MeshoptDecoder, stored: Uint8Array, packed: Meshopt, pointer: string) {
  if (!isDecodable(packed)) invalid(pointer, "its meshopt mode, filter, count and stride do not go together");
  const { count, byteStride, mode, filter } = packed;
  const decode = (withFilter: Meshopt["filter"]): Uint8Array<ArrayBuffer> => {
    const bytes = new Uint8Array(count * byteStride);
    try {
      decoder.decodeGltfBuffer(bytes, count, byteStride, stored, mode, withFilter);
      return bytes;
    } catch {
      return refuse("MALFORMED_BODY", `The glTF's ${MESHOPT[0]} data cannot be decoded.`, { pointer });
    }
  };
  const step = filter === "QUATERNION" ? quaternionStep : filter === "EXPONENTIAL" ? exponentialStep : undefined;
  return { bytes: decode(filter), stepIn: step?.bind(undefined, decode("NONE").buffer) };
}
