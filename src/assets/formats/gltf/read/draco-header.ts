// The counts at the start of a Draco mesh, which decide how much its decoder allocates.
import { startsWith } from "../../../document/decode/text.js";

const MAGIC = [0x44, 0x52, 0x41, 0x43, 0x4f];
const [MESH, SEQUENTIAL, HAS_METADATA] = [1, 0, 0x80];

/** Undefined unless the bytes start a mesh in version 2.2 of the bitstream, the one that glTF allows. */
export function dracoCounts(bytes: Uint8Array): { points: number; faces: number } | undefined {
  const [major, minor, geometry, method, , flags] = bytes.subarray(MAGIC.length, MAGIC.length + 6);
  if (!startsWith(bytes, MAGIC) || major !== 2 || minor !== 2 || geometry !== MESH) return undefined;
  let at = MAGIC.length + 6;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1; scale < 2 ** 35; scale *= 128) {
      value += (bytes[at] & 0x7f) * scale;
      if (!(bytes[at++] & 0x80)) break;
    }
    return value;
  };
  const skip = (length: number): void => {
    at += length;
  };
  const skipName = (): void => skip(1 + (bytes[at] ?? 0));
  // A block is its entries, then its named blocks.
  const skipBlock = (): void => {
    for (let blocks = 1; blocks > 0 && at < bytes.length; ) {
      for (let entries = varint(); entries > 0 && at < bytes.length; entries--) {
        skipName();
        skip(varint());
      }
      blocks += varint() - 1;
      if (blocks > 0) skipName();
    }
  };
  if (flags & HAS_METADATA) {
    for (let attributes = varint(); attributes > 0 && at < bytes.length; attributes--) {
      varint();
      skipBlock();
    }
    skipBlock();
  }
  if (method !== SEQUENTIAL) skip(1);
  const [first, second] = [varint(), varint()];
  if (at > bytes.length) return undefined;
  return method === SEQUENTIAL ? { faces: first, points: second } : { points: first, faces: second };
}
