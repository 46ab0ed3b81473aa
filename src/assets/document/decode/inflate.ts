import { Inflate } from "pako";
import { joinBytes } from "../join-bytes.js";

/** Deflate packs at most about a thousand to one. */
const MOST_RATIO = 1032;

/**
 * Inflates gzip or zlib data, and throws if it is damaged. `checkSize` is told the size so far after each chunk, and
 * may throw to stop it.
 */
export function inflateChecked(packed: Uint8Array, chunkSize: number, checkSize: (size: number) => void): Uint8Array {
  const stream = new Inflate({ chunkSize: Math.min(chunkSize, MOST_RATIO * packed.length + 1) });
  const chunks: Uint8Array[] = [];
  let size = 0;
  stream.onData = (chunk) => {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  };
  if (!stream.push(packed, true)) throw new Error(stream.msg === "buffer error" ? "it is cut short" : stream.msg);
  return chunks.length === 1 ? chunks[0] : joinBytes(chunks);
}
