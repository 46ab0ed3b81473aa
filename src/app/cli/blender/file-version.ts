import { createReadStream } from "node:fs";
import { Gunzip } from "fflate";
import { Decompress } from "fzstd";

/** A Zstandard block holds at most 128 KiB, and must be whole to be read. */
const HEAD_BYTES = 2 ** 18;
/** Blender 5.0 lengthened the header from BLENDER-v405 to BLENDER17-01v0500. */
const HEADER = /^BLENDER(?:[-_][vV](\d{3})|\d\d-\d\dv(\d{4}))/;

/** The version that saved a .blend file, as 100 × major + minor. The file may be compressed. */
export async function versionOfFile(path: string): Promise<number | undefined> {
  let header = "";
  const keep = (bytes: Uint8Array): void => {
    header += String.fromCharCode(...bytes.subarray(0, 20));
  };
  try {
    const head = Buffer.concat(await createReadStream(path, { end: HEAD_BYTES }).toArray());
    if (head[0] === 0x1f) new Gunzip(keep).push(head.subarray(0, 4096));
    else if (head[0] === 0x28) new Decompress(keep).push(head);
    else keep(head);
  } catch {
    // A damaged file has no version to go by.
  }
  const [, short, long] = HEADER.exec(header) ?? [];
  return Number(short ?? long) || undefined;
}
