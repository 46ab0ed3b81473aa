import { asciiHead, startsWith } from "../../../document/decode/text.js";

const MAGIC = [...new TextEncoder().encode("Kaydara FBX Binary")];

export const isBinaryFbx = (bytes: Uint8Array): boolean => startsWith(bytes, MAGIC);

/** The version that a text file states near its start, such as 7400. */
export function asciiVersion(bytes: Uint8Array): number | undefined {
  const head = asciiHead(bytes);
  const stated = /^[ \t]*FBXVersion:\s*(\d+)/m.exec(head);
  if (stated) return Number(stated[1]);
  const comment = /^\s*; FBX (\d+)\.(\d)/.exec(head);
  return comment ? 1000 * Number(comment[1]) + 100 * Number(comment[2]) : undefined;
}

export const isFbx = (bytes: Uint8Array): boolean => isBinaryFbx(bytes) || asciiVersion(bytes) !== undefined;
