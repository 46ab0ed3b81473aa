// From the paths on a command line to an operation's parts.
import { createReadStream } from "node:fs";
import { access } from "node:fs/promises";
import { basename } from "node:path";
import type { Limits } from "../../schemas/limits.js";
import type { InputFile, PartSpec, Parts } from "../document/parts.js";
import { refuse } from "../issues/refusal.js";
import { type Extraction, extract } from "./blender.js";
import { failedTo } from "./exit.js";
import { sidecarsOf } from "./sidecars.js";

async function readWithin(path: string, limits: Limits): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 20 })) {
    size += chunk.length;
    if (size > limits.body_bytes) {
      refuse("BODY_TOO_LARGE", `${path} is over ${limits.body_bytes} bytes. RIGPROOF_BODY_BYTES sets that limit.`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function extractFile(path: string, extraction: Extraction): Promise<Uint8Array> {
  await access(path).catch(failedTo(`read ${path}`));
  return extract(path, extraction);
}

const isBlend = (path: string): boolean => /\.blend\d*$/i.test(path);

async function readFiles(path: string, spec: PartSpec, extraction: Extraction, limits: Limits): Promise<InputFile[]> {
  const name = path === "-" ? undefined : basename(path);
  if (isBlend(path)) return [{ name, content: await extractFile(path, extraction) }];
  const content = await readWithin(path, limits).catch(failedTo(`read ${path}`));
  return [{ name, content }, ...(spec.holds === "file" && name ? await sidecarsOf(path, content, limits) : [])];
}

/** `paths` has an entry for each of `specs`. Only the first part's .blend is narrowed by `extraction`. */
export async function readParts(
  specs: readonly PartSpec[],
  paths: readonly (readonly string[])[],
  extraction: Extraction,
  limits: Limits,
): Promise<Parts> {
  const parts: Record<string, InputFile[]> = {};
  for (const [index, spec] of specs.entries()) {
    for (const path of paths[index]) {
      const files = await readFiles(path, spec, index === 0 ? extraction : { blender: extraction.blender }, limits);
      parts[spec.name] = [...(parts[spec.name] ?? []), ...files];
    }
  }
  return parts;
}
