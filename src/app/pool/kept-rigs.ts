// A pipeline sends the same rig for each action and frame, so each worker keeps the rigs that it last compiled.
import { createHash } from "node:crypto";
import type { InputFile } from "../../assets/document/parts.js";

/** Many small rigs would make each garbage collection slow. */
const MOST_RIGS = 32;

/** By the digest of their bytes, the least recently used first. */
const rigs = new Map<string, object>();

export const digestOf = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("base64");

function keep(key: string, rig: object): void {
  rigs.delete(key);
  rigs.set(key, rig);
  forgetOldest(rigs.size - MOST_RIGS);
}

function forgetOldest(count: number): void {
  for (const key of [...rigs.keys()].slice(0, Math.max(count, 0))) rigs.delete(key);
}

/** Returns false if there was nothing to forget. */
export function forgetOlderHalf(): boolean {
  const { size } = rigs;
  forgetOldest(Math.ceil(size / 2));
  return size > 0;
}

export function keptRig(key: string): object | undefined {
  const rig = rigs.get(key);
  if (rig) keep(key, rig);
  return rig;
}

/** The file with its kept rig as its content, or else set to keep the rig that it is compiled to. */
export function withKeptRig(file: InputFile, key: string): InputFile {
  const content = keptRig(key);
  return content ? { ...file, content } : { ...file, onLoad: (rig) => keep(key, rig) };
}
