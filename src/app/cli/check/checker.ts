// The verdict on each asset, from the cache or from a worker thread.
import { join, resolve } from "node:path";
import type { Piscina } from "piscina";
import type { AssetOptions } from "../../../../schemas/project.js";
import type { Report } from "../../../../schemas/report.js";
import type { Parts } from "../../../assets/document/parts.js";
import { extensionOf } from "../../../assets/formats/source-file.js";
import { verifyOperation } from "../../operations/verify.js";
import { UsageError } from "../exit.js";
import { readParts } from "../inputs.js";
import { writeOutputs } from "../output.js";
import { failureText, subjectOf } from "../report-text.js";
import { framesToRecord } from "../run-operation.js";
import { isBlendImport } from "../ship/godot-import.js";
import { waysToAccept, whyNotAcceptable } from "./accept.js";
import { digestOf, digestOfFile, type Slot } from "./cache.js";
import type { Asset, Source } from "./find-assets.js";
import { pageFile, VIEWER_SCRIPT } from "./pages.js";
import { characterOf, folded, withoutExtension } from "./project-files.js";
import { mergeOptions } from "./rules.js";
import type { RunSettings } from "./run-settings.js";
import { digestOfInputs, type OpenSource, SourceReader } from "./source-reader.js";
import type * as tasks from "./worker.js";

export interface CheckSettings extends RunSettings {
  /** All of the project's, whichever shard they are in. */
  readonly sources: readonly Source[];
  /** From the command line. They apply on top of the project's. */
  readonly options?: AssetOptions;
}

export type Checked = tasks.Verdict & {
  readonly asset: Asset;
  /** The exports of the characters that an animation file was checked with. */
  readonly models?: readonly string[];
  /** The entries of `allow` that `--accept` added. */
  readonly accepted?: readonly string[];
  /** Why `--accept` left it failing. */
  readonly notAccepted?: string;
  /** The name of its page's file. */
  readonly page?: string;
};

/** A source, the files that it is compared with, and the options. */
interface Comparison {
  readonly source: OpenSource;
  readonly slot: Slot;
  /** It changes if the exported files do. */
  readonly digest: string;
  parts(): Promise<Parts>;
  readonly options: AssetOptions;
}

/** An animation file has clips, and none of the source's meshes. */
const lacksOnlyModel = ({ ok, coverage }: Report): boolean =>
  !ok && coverage?.meshes.compared === 0 && coverage.meshes.total > 0 && coverage.actions.compared > 0;

function whyMissing({ source, missing }: Asset): string {
  const files = missing.length > 0 ? `there is no ${missing.join(" or ")}` : `${source} has a rule in "assets"`;
  return `The export is missing: ${files}. Export it, or give the source "exports": [] if it needs none.`;
}

export class Checker {
  readonly reader: SourceReader;
  #pool: Promise<Piscina> | undefined;

  constructor(private readonly settings: CheckSettings) {
    this.reader = new SourceReader(settings);
  }

  /** A run that the cache answers starts no thread. */
  async #run<Name extends keyof typeof tasks>(
    name: Name,
    job: Parameters<(typeof tasks)[Name]>[0],
  ): Promise<Awaited<ReturnType<(typeof tasks)[Name]>>> {
    const filename = new URL("./worker.js", import.meta.url).href;
    const { jobs } = this.settings;
    this.#pool ??= import("piscina").then(
      ({ Piscina }) => new Piscina({ filename, name, minThreads: 0, maxThreads: jobs, idleTimeout: Infinity }),
    );
    return (await this.#pool).run(job, { name });
  }

  async #jobOf({ source, parts, options }: Comparison): Promise<tasks.VerifyJob> {
    return { parts: { ...(await parts()), rig: await source.rigs() }, options, limits: this.settings.limits };
  }

  async #verify(comparison: Comparison, accepted: readonly string[] = []): Promise<tasks.Verdict> {
    const { cache } = this.settings;
    const { source, slot, digest } = comparison;
    // The order of the entries must not matter, or the run after `--accept` would miss the cache.
    const options = { ...comparison.options, allow: [...(comparison.options.allow ?? []), ...accepted].sort() };
    const key = [source.digest, digest, options];
    const known = await cache.get<tasks.Verdict>(slot, key);
    if (known) return known;
    const verdict = await this.#run("verifyAsset", await this.#jobOf({ ...comparison, options }));
    if (verdict.report) await cache.set(slot, key, verdict);
    return verdict;
  }

  /** The model of each character that the source links, or that its name gives as `hero@Walk` does. */
  #modelsFor({ source, exports }: Asset, { libraries }: OpenSource): string[] {
    const { folder, sources } = this.settings;
    const isCharacter = ({ path }: Source): boolean =>
      libraries.includes(resolve(folder, path)) || folded(withoutExtension(path)) === folded(characterOf(source));
    return sources
      .filter((other) => other.path !== source && isCharacter(other))
      .flatMap(({ assets }) => {
        const files = assets.flatMap((asset) => asset.exports);
        const models = files.filter((path) => characterOf(path) === withoutExtension(path) && !exports.includes(path));
        return models.find((path) => extensionOf(path) === extensionOf(exports[0])) ?? models.slice(0, 1);
      });
  }

  async #accept(comparison: Comparison, report: Report): Promise<tasks.Verdict & Partial<Checked>> {
    const notAccepted = whyNotAcceptable(report);
    for (const accepted of notAccepted ? [] : waysToAccept(report)) {
      const verdict = await this.#verify(comparison, accepted);
      if (verdict.report?.ok) return { ...verdict, accepted };
    }
    return { report, notAccepted: notAccepted ?? "no entry with a cap accepts all of its errors" };
  }

  /** Each page is written as soon as it is made, so that memory does not grow with the number of assets. */
  async #writePage(folder: string, asset: Asset, comparison: Comparison, report: Report): Promise<string | undefined> {
    const { shard, guard } = this.settings;
    const title = subjectOf([asset.source], asset.exports);
    const neighbours = { index: pageFile("index", shard), script: VIEWER_SCRIPT };
    const page = await this.#run("makePage", { ...(await this.#jobOf(comparison)), title, report, neighbours });
    if (page === undefined) return undefined;
    // The digest keeps apart the assets whose names differ only in characters that a link or a file name cannot hold.
    const stem = asset.key.replace(/\W+/g, "-").slice(-80).replace(/^-/, "");
    const name = pageFile(`${stem}-${digestOf(title).slice(0, 8)}`, shard);
    guard.willWrite(join(folder, name));
    await writeOutputs([{ path: join(folder, name), chunks: [page] }]);
    return name;
  }

  async #check(asset: Asset, opened: Map<string, Promise<OpenSource>>): Promise<Checked> {
    if (asset.exports.length === 0 || asset.missing.length > 0) throw new UsageError(whyMissing(asset));
    const { folder, limits, guard, accept, html } = this.settings;
    const options = mergeOptions([asset.options, this.settings.options]);
    const choice = { armature: asset.armature, frames: framesToRecord(verifyOperation, options) };
    const opening = opened.get(JSON.stringify(choice)) ?? this.reader.open(asset.source, choice);
    opened.set(JSON.stringify(choice), opening);
    const source = await opening;
    const comparisonWith = async (models: readonly string[]): Promise<Comparison> => {
      const paths = [...models, ...asset.exports].map((path) => join(folder, path));
      let read: Promise<Parts> | undefined;
      const reading = { extraction: this.settings, limits, guard };
      const parts = (): Promise<Parts> => (read ??= readParts(verifyOperation.parts, [[], paths], reading));
      // Reading Godot's import starts Blender, and it depends only on the source and the .import file.
      const isImport = paths.length === 1 && isBlendImport(paths[0]);
      const digest = isImport ? await digestOfFile(paths[0]) : digestOfInputs((await parts()).export ?? []);
      return { source, slot: ["verdict", asset.source, asset.key, models.length], digest, parts, options };
    };

    let comparison = await comparisonWith([]);
    let verdict = await this.#verify(comparison);
    const models = verdict.report && lacksOnlyModel(verdict.report) ? this.#modelsFor(asset, source) : [];
    if (models.length > 0) {
      comparison = await comparisonWith(models);
      verdict = await this.#verify(comparison);
    }
    if (accept && verdict.report?.ok === false) verdict = await this.#accept(comparison, verdict.report);
    const page = html && verdict.report && (await this.#writePage(html, asset, comparison, verdict.report));
    return { ...verdict, asset, models, page };
  }

  /** The assets of one source, which is opened once for them all. An asset that cannot be read fails by itself. */
  async check(assets: readonly Asset[]): Promise<Checked[]> {
    const opened = new Map<string, Promise<OpenSource>>();
    const results: Checked[] = [];
    for (const asset of assets) {
      results.push(await this.#check(asset, opened).catch((error: unknown) => ({ asset, error: failureText(error) })));
    }
    return results;
  }

  async close(): Promise<void> {
    await (await this.#pool)?.destroy();
  }
}
