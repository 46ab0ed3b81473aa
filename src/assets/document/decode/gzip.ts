import { Gunzip } from "fflate";

/** Deflate packs at most about a thousand to one, so a slice of this size inflates to 16 MiB at most. */
const SLICE = 16_384;
const TRAILER = 8;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

function extendCrc(crcSoFar: number, bytes: Uint8Array): number {
  let crc = ~crcSoFar;
  for (let i = 0; i < bytes.length; i++) crc = CRC_TABLE[(crc ^ bytes[i]) & 0xff] ^ (crc >>> 8);
  return ~crc;
}

/** Gives the content a chunk at a time, and throws if it is damaged. `take` may throw to stop it. */
export function gunzip(bytes: Uint8Array, take: (chunk: Uint8Array) => void): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let crc = 0;
  // fflate does not check the CRC-32, and damage often inflates to valid JSON with other numbers.
  const endMember = (end: number): void => {
    if (end < TRAILER || view.getInt32(end - TRAILER, true) !== crc) throw new Error("its checksum does not match");
    crc = 0;
  };
  const stream = new Gunzip((chunk) => {
    take(chunk);
    crc = extendCrc(crc, chunk);
  });
  stream.onmember = endMember;
  for (let at = 0; at < bytes.length; at += SLICE) {
    stream.push(bytes.subarray(at, at + SLICE), at + SLICE >= bytes.length);
  }
  endMember(bytes.length);
}
