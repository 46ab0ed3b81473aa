// The verdict on each asset, from the cache or from a worker thread.
import { join } from "node:path";
import type { Piscina } from "piscina";
import type { Limits } from "../../../../schemas/limits.js";
import type { AssetOptions } from "../../../../schemas/project.js";
import { entryText, parseEntry, splitEntries } from "../../../core/issues/allow-entry.js";
import { widestOfEach } from "../../../verdict/verify/allow.js";
import { verifyOperation } from "../../operations/verify.js";
import type { BlenderSettings } from "../blender/run-blender.js";
import { UsageError } from "../exit.js";
import type { FileGuard } from "../file-guard.js";
import { readParts } from "../inputs.js";
import { failureText, subjectOf } from "../report-text.js";
import { framesToRecord } from "../run-operation.js";
import type { Cache } from "./cache.js";
import type { Asset } from "./find-assets.js";
import { mergeOptions } from "./rules.js";
import { digestOfInputs, type OpenSource, SourceReader } from "./source-reader.js";
import type { Verdict, VerifyJob } from "./worker.js";

export interface CheckSettings {
  readonly folder: string;
  readonly blender: BlenderSettings;
  /** From the command line. They apply on top of the project's. */
  readonly options: AssetOptions;
  readonly limits: Limits;
  readonly guard: FileGuard;
  readonly cache: Cache;
  readonly jobs: number;
  readonly makesPages: boolean;
  readonly accepts: boolean;
}

export type Checked = Verdict & {
  readonly asset: Asset;
  /** The entries of `allow` that `--accept` added. */
  readonly accepted: readonly string[];
};

/** Accepting one error can bring another to light, as when a cause is then confirmed on more poses. */
const MOST_ACCEPT_ROUNDS = 4;

const neededEntries = ({ report }: Verdict): string[] =>
  (report?.issues ?? []).flatMap(({ severity, allow }) => (severity === "error" && allow ? splitEntries(allow) : []));

export class Checker {
  readonly #reader: SourceReader;
  #pool: Promise<Piscina<VerifyJob, Verdict>> | undefined;

  constructor(private readonly settings: CheckSettings) {
    const { folder, blender, cache, limits, guard } = settings;
    this.#reader = new SourceReader(folder, blender, cache, { limits, guard });
  }

  /** A run that the cache answers starts no thread. */
  async #run(job: VerifyJob): Promise<Verdict> {
    const filename = new URL("./worker.js", import.meta.url).href;
    const { jobs } = this.settings;
    this.#pool ??= import("piscina").then(
      ({ Piscina }) => new Piscina({ filename, minThreads: 0, maxThreads: jobs, idleTimeout: Infinity }),
    );
    return (await this.#pool).run(job);
  }

  async #verify(asset: Asset, source: OpenSource, options: AssetOptions): Promise<Verdict> {
    const { folder, cache, limits, guard, makesPages } = this.settings;
    const paths = asset.exports.map((path) => join(folder, path));
    const parts = await readParts(verifyOperation.parts, [[], paths], { extraction: {}, limits, guard });
    const slot = ["verdict", asset.source, asset.exports];
    const key = [source.digest, digestOfInputs(parts.export ?? []), options, limits];

    const known = await cache.get<{ verdict: Verdict; withPage: boolean }>(slot, key);
    if (known && (known.withPage || !makesPages)) return known.verdict;
    const pageTitle = makesPages ? subjectOf([asset.source], asset.exports) : undefined;
    const verdict = await this.#run({ parts: { ...parts, rig: await source.rigs() }, options, limits, pageTitle });
    if (verdict.report) await cache.set(slot, key, { verdict, withPage: makesPages });
    return verdict;
  }

  async #check(asset: Asset, opened: Map<string, Promise<OpenSource>>): Promise<Checked> {
    if (asset.exports.length === 0 || asset.missing.length > 0) {
      throw new UsageError(`The export is missing: ${asset.missing.join(", ")}`);
    }
    const given = mergeOptions([asset.options, this.settings.options]);
    const { armature } = asset;
    const choice = { armature, frames: framesToRecord(verifyOperation, given) };
    const opening = opened.get(JSON.stringify(choice)) ?? this.#reader.open(asset.source, choice);
    opened.set(JSON.stringify(choice), opening);
    const source = await opening;

    let accepted: string[] = [];
    // The order of the entries must not matter, or the run after `--accept` would miss the cache.
    const verify = (): Promise<Verdict> =>
      this.#verify(asset, source, { ...given, allow: [...(given.allow ?? []), ...accepted].sort() });
    let verdict = await verify();
    for (let round = 0; this.settings.accepts && round < MOST_ACCEPT_ROUNDS; round++) {
      const needed = neededEntries(verdict);
      if (needed.length === 0) break;
      accepted = widestOfEach([...accepted, ...needed].map(parseEntry)).map(entryText);
      verdict = await verify();
    }
    return { ...verdict, asset, accepted };
  }

  /** The assets of one source, which is opened once for them all. An asset that cannot be read fails by itself. */
  async check(assets: readonly Asset[]): Promise<Checked[]> {
    const opened = new Map<string, Promise<OpenSource>>();
    const results: Checked[] = [];
    for (const asset of assets) {
      const failed = (error: unknown): Checked => ({ asset, accepted: [], error: failureText(error) });
      results.push(await this.#check(asset, opened).catch(failed));
    }
    return results;
  }

  async close(): Promise<void> {
    await (await this.#pool)?.destroy();
  }
}
