import type { InputFile } from "../document/parts.js";

/** The files beside this one that it needs. */
export async function sidecarsOf(_path: string, _bytes: Uint8Array): Promise<InputFile[]> {
  return [];
}
