// Results kept between runs. Each slot holds its latest value, and `prune` bounds the whole.
import { createHash } from "node:crypto";
import { createReadStream, readdirSync } from "node:fs";
import { mkdir, readdir, readFile, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { deserialize, serialize } from "node:v8";
import type { InputFile } from "../../../assets/document/parts.js";
import { packagePath, readPackageFile } from "../../server/package-files.js";
import { failedTo, type UsageError } from "../exit.js";
import { writeOutputs } from "../output.js";

const DIGEST_CHARACTERS = 64;
const MOST_BYTES = 512 * 2 ** 20;
const ENTRY_NAME = /^[0-9a-f]{64}$/;

/** What a value is about: its kind, the path of its source, and any JSON values that tell it apart. */
export type Slot = readonly [kind: string, source: string, ...more: unknown[]];

export const digestOf = (...parts: readonly (string | Uint8Array)[]): string =>
  parts.reduce((hash, part) => hash.update(`${part.length} `).update(part), createHash("sha256")).digest("hex");

export async function digestOfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest("hex");
}

export const digestOfInputs = (files: readonly InputFile[]): string =>
  digestOf(...files.flatMap(({ name = "", content }) => [name, content as Uint8Array]));

/** The digest of each file by its path, which is absolute or starts at the project's folder. */
export type Digests = Readonly<Record<string, string>>;
export const MISSING = "missing";

export async function digestsOf(folder: string, paths: readonly string[]): Promise<Digests> {
  const digests: Record<string, string> = {};
  for (const path of paths) digests[path] = await digestOfFile(resolve(folder, path)).catch(() => MISSING);
  return digests;
}

export const areCurrent = async (folder: string, digests: Digests): Promise<boolean> =>
  isDeepStrictEqual(await digestsOf(folder, Object.keys(digests)), digests);

/** The version number alone would not tell two builds between releases apart. */
function digestOfRigproof(): string {
  const scripts = readdirSync(packagePath("blender"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".py"))
    .map((name) => `blender/${name}`);
  return digestOf(process.versions.v8, ...["package.json", "dist/.built", ...scripts.sort()].map(readPackageFile));
}

/** An entry's name begins with this, so that the entries of a source that is gone can be found. */
const prefixOf = (source: string): string => digestOf(source).slice(0, 16);
const nameOf = (slot: Slot): string => prefixOf(slot[1]) + digestOf(JSON.stringify(slot)).slice(16);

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

  /** `key` is a JSON value that holds everything that the slot's value depends on. */
  async get<Value>(slot: Slot, key: unknown): Promise<Value | undefined> {
    if (this.folder === undefined) return undefined;
    const path = join(this.folder, nameOf(slot));
    const entry = await readFile(path).catch(() => Buffer.alloc(0));
    const body = entry.subarray(DIGEST_CHARACTERS);
    const isSound = entry.toString("latin1", 0, DIGEST_CHARACTERS) === this.#checksum(slot, key, body);
    if (!isSound) return undefined;
    // The time of its last use decides what is pruned. A read-only cache still answers.
    await utimes(path, new Date(), new Date()).catch(() => {});
    return deserialize(body);
  }

  async set<Value>(slot: Slot, key: unknown, value: Value): Promise<Value> {
    if (this.folder === undefined) return value;
    const body = serialize(value);
    const path = join(this.folder, nameOf(slot));
    try {
      const isNew = await mkdir(this.folder, { recursive: true }).catch(failedTo(`make ${this.folder}`));
      if (isNew) await writeFile(join(this.folder, ".gitignore"), "*\n");
      await writeOutputs([{ path, chunks: [this.#checksum(slot, key, body), body] }]);
    } catch (error) {
      this.fault ??= (error as UsageError).message;
    }
    return value;
  }

  /** Removes the entries of any other `sources`, if they are given, and then large and old ones until the rest fit. */
  async prune(sources?: readonly string[], mostBytes = MOST_BYTES): Promise<void> {
    const { folder } = this;
    if (folder === undefined) return;
    const prefixes = sources && new Set(sources.map(prefixOf));
    const entries = [];
    for (const name of await readdir(folder).catch(() => [])) {
      // Another run may be pruning too.
      const found = ENTRY_NAME.test(name) && (await stat(join(folder, name)).catch(() => undefined));
      if (found) entries.push({ name, size: found.size, cost: found.size * (1000 + Date.now() - found.mtimeMs) });
    }
    let room = mostBytes;
    for (const { name, size } of entries.sort((a, b) => a.cost - b.cost)) {
      if (size <= room && (prefixes?.has(name.slice(0, 16)) ?? true)) room -= size;
      else await rm(join(folder, name)).catch(() => {});
    }
  }
}
