// The zlib streams of a binary FBX's arrays, whose sizes are stated beforehand.
import { Unzlib, unzlibSync } from "fflate";

/** Deflate packs at most about a thousand to one, so a slice of this size inflates to 16 MiB at most. */
const SLICE = 16_384;
const MOST_RATIO = 1032;

function adler32(bytes: Uint8Array): number {
  let [low, high] = [1, 0];
  for (let at = 0; at < bytes.length; ) {
    // Over this many bytes the sums stay below 2^31.
    for (const end = Math.min(bytes.length, at + 2048); at < end; at++) {
      low += bytes[at];
      high += low;
    }
    low %= 65_521;
    high %= 65_521;
  }
  return high * 65_536 + low;
}

function inflateInSlices(packed: Uint8Array, out: Uint8Array): Uint8Array {
  let end = 0;
  // `set` throws as soon as there is more than was stated.
  const stream = new Unzlib((chunk) => {
    out.set(chunk, end);
    end += chunk.length;
  });
  for (let at = 0; at < packed.length; at += SLICE) {
    stream.push(packed.subarray(at, at + SLICE), at + SLICE >= packed.length);
  }
  return out.subarray(0, end);
}

/** Undefined unless the stream is sound and holds exactly `size` bytes. */
export function inflateExactly(packed: Uint8Array, size: number): Uint8Array | undefined {
  if (size === 0) return new Uint8Array(0);
  if (size > MOST_RATIO * packed.length) return undefined;
  // One byte more shows a stream that is too long.
  const out = new Uint8Array(size + 1);
  try {
    const bytes = packed.length <= SLICE ? unzlibSync(packed, { out }) : inflateInSlices(packed, out);
    // fflate does not look at the checksum, and damage often inflates to other numbers.
    const checksum = packed.subarray(-4).reduce((sum, byte) => 256 * sum + byte, 0);
    return bytes.length === size && adler32(bytes) === checksum ? bytes : undefined;
  } catch {
    return undefined;
  }
}
