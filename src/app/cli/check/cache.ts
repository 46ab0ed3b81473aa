// Results kept between runs. Each slot holds its latest value, so the cache does not grow with a project's history.
import { createHash } from "node:crypto";
import { createReadStream, readdirSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { packagePath, readPackageFile } from "../../server/package-files.js";
import { failedTo, type UsageError } from "../exit.js";
import { writeOutputs } from "../output.js";

const DIGEST_CHARACTERS = 64;

export const digestOf = (...parts: readonly (string | Uint8Array)[]): string =>
  parts.reduce((hash, part) => hash.update(`${part.length} `).update(part), createHash("sha256")).digest("hex");

export async function digestOfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest("hex");
}

/** The version number alone would not tell two builds between releases apart. */
function digestOfRigproof(): string {
  const scripts = readdirSync(packagePath("blender"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".py"))
    .map((name) => `blender/${name}`);
  return digestOf(process.versions.v8, ...["package.json", "dist/.built", ...scripts.sort()].map(readPackageFile));
}

export class Cache {
  /** Why something could not be kept. A check is still right without its cache. */
  fault: string | undefined;
  readonly #version = digestOfRigproof();

  /** Without a folder, nothing is kept. */
  constructor(private readonly folder: string | undefined) {}

  /** The checksum covers the key too, so a stale entry and a damaged one are both just absent. */
  #checksum(slot: unknown, key: unknown, body: Uint8Array): string {
    return digestOf(this.#version, JSON.stringify([slot, key]), body);
  }

  /** `slot` says what the value is about, and `key` holds everything that it depends on. Both are JSON values. */
  async get<Value>(slot: unknown, key: unknown): Promise<Value | undefined> {
    if (this.folder === undefined) return undefined;
    const entry = await readFile(join(this.folder, digestOf(JSON.stringify(slot)))).catch(() => Buffer.alloc(0));
    const body = entry.subarray(DIGEST_CHARACTERS);
    const isSound = entry.toString("latin1", 0, DIGEST_CHARACTERS) === this.#checksum(slot, key, body);
    return isSound ? deserialize(body) : undefined;
  }

  async set(slot: unknown, key: unknown, value: unknown): Promise<void> {
    if (this.folder === undefined) return;
    const body = serialize(value);
    const path = join(this.folder, digestOf(JSON.stringify(slot)));
    try {
      const isNew = await mkdir(this.folder, { recursive: true }).catch(failedTo(`make ${this.folder}`));
      if (isNew) await writeFile(join(this.folder, ".gitignore"), "*\n");
      await writeOutputs([{ path, chunks: [this.#checksum(slot, key, body), body] }]);
    } catch (error) {
      this.fault ??= (error as UsageError).message;
    }
  }
}
