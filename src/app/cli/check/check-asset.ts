// The verdict on each asset, from the cache or from a worker thread.
import { join, resolve } from "node:path";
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
import type { TaskCall } from "../tasks.js";
import { waysToAccept, whyNotAcceptable } from "./accept.js";
import { digestOf, digestOfFile, digestOfInputs, type Slot } from "./cache.js";
import type { Asset, Source } from "./find-assets.js";
import { pageFile, VIEWER_SCRIPT } from "./pages.js";
import { characterOf, folded, withoutExtension } from "./project-files.js";
import { type OpenSource, openSource, type ProjectRun } from "./project-run.js";

/** `error` says why there is no report. */
export type Checked = ({ report: Report; error?: undefined } | { report?: undefined; error: string }) & {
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

/** A source beside its exports. Both functions take more entries for `allow`. */
interface AssetPair {
  readonly report: Report;
  job(accepted: readonly string[]): Promise<TaskCall>;
  verify(accepted: readonly string[]): Promise<Report>;
}

async function compare(run: ProjectRun, asset: Asset, source: OpenSource, models: string[]): Promise<AssetPair> {
  const { folder, flags, limits, guard, cache } = run;
  const paths = [...models, ...asset.exports].map((path) => join(folder, path));
  let read: Promise<Parts> | undefined;
  const parts = () => (read ??= readParts(verifyOperation.parts, [[], paths], { extraction: flags, limits, guard }));
  // Reading Godot's import starts Blender, and it depends only on the source and the .import file.
  const isImport = paths.length === 1 && isBlendImport(paths[0]);
  const digest = isImport ? await digestOfFile(paths[0]) : digestOfInputs((await parts()).export ?? []);
  const slot: Slot = ["verdict", asset.source, asset.key, models.length];
  // The order of the entries must not matter, or the run after `--accept` would miss the cache.
  const { options } = asset;
  const allowing = (more: readonly string[]) => ({ ...options, allow: [...(options.allow ?? []), ...more].sort() });
  const job: AssetPair["job"] = async (accepted) => ({
    parts: { ...(await parts()), rig: await source.rigs() },
    options: allowing(accepted),
    limits,
  });
  const verify: AssetPair["verify"] = async (accepted) => {
    const key = [source.digest, digest, allowing(accepted)];
    const known = await cache.get<Report>(slot, key);
    return known ?? cache.set(slot, key, await run.tasks.verify(await job(accepted)));
  };
  return { report: await verify([]), job, verify };
}

/** An animation file has clips, and none of the source's meshes. */
const lacksOnlyModel = ({ ok, coverage }: Report): boolean =>
  !ok && coverage?.meshes.compared === 0 && coverage.meshes.total > 0 && coverage.actions.compared > 0;

/** The model of each character that the source links, or that its name gives as `hero@Walk` does. */
function modelsFor({ source, exports }: Asset, sources: readonly Source[], isLinked: (path: string) => boolean) {
  const isNamesake = (path: string): boolean => folded(withoutExtension(path)) === folded(characterOf(source));
  return sources
    .filter(({ path }) => path !== source && (isLinked(path) || isNamesake(path)))
    .flatMap(({ assets }) => {
      const files = assets.flatMap((asset) => asset.exports);
      const models = files.filter((path) => characterOf(path) === withoutExtension(path) && !exports.includes(path));
      return models.find((path) => extensionOf(path) === extensionOf(exports[0])) ?? models.slice(0, 1);
    });
}

async function accept(comparison: AssetPair): Promise<{ report: Report; accepted?: string[]; notAccepted?: string }> {
  const notAccepted = whyNotAcceptable(comparison.report);
  for (const accepted of notAccepted ? [] : waysToAccept(comparison.report)) {
    const report = await comparison.verify(accepted);
    if (report.ok) return { report, accepted };
  }
  return { report: comparison.report, notAccepted: notAccepted ?? "no entry with a cap accepts all of its errors" };
}

/** Each page is written as soon as it is made, so that memory does not grow with the number of assets. */
async function writePage(run: ProjectRun, asset: Asset, job: TaskCall, report: Report): Promise<string | undefined> {
  const { shard, html = "" } = run.flags;
  const title = subjectOf([asset.source], asset.exports);
  const neighbours = { index: pageFile("index", shard), script: VIEWER_SCRIPT };
  const page = await run.tasks.page({ ...job, title, report, neighbours });
  if (page === undefined) return undefined;
  // The digest keeps apart the assets whose names differ only in characters that a link or a file name cannot hold.
  const stem = asset.key.replace(/\W+/g, "-").slice(-80).replace(/^-/, "");
  const name = pageFile(`${stem}-${digestOf(title).slice(0, 8)}`, shard);
  run.guard.willWrite(join(html, name));
  await writeOutputs([{ path: join(html, name), chunks: [page] }]);
  return name;
}

function whyMissing({ source, missing }: Asset): string {
  const files = missing.length > 0 ? `there is no ${missing.join(" or ")}` : `${source} has a rule in "assets"`;
  return `The export is missing: ${files}. Export it, or give the source "exports": [] if it needs none.`;
}

/**
 * Checks the assets of one source, which is opened once for them all. One that cannot be read fails by itself.
 * `sources` are all of the project's, whichever shard they are in.
 */
export async function checkAssets(run: ProjectRun, assets: Asset[], sources: readonly Source[]): Promise<Checked[]> {
  const opened: Record<string, Promise<OpenSource>> = {};
  const check = async (asset: Asset): Promise<Checked> => {
    if (asset.exports.length === 0 || asset.missing.length > 0) throw new UsageError(whyMissing(asset));
    const choice = { armature: asset.armature, frames: framesToRecord(verifyOperation, asset.options) };
    opened[JSON.stringify(choice)] ??= openSource(run, asset.source, choice);
    const source = await opened[JSON.stringify(choice)];
    const alone = await compare(run, asset, source, []);
    const isLinked = (path: string): boolean => resolve(run.folder, path) in source.libraries;
    const models = lacksOnlyModel(alone.report) ? modelsFor(asset, sources, isLinked) : [];
    const comparison = models.length > 0 ? await compare(run, asset, source, models) : alone;
    const { report } = comparison;
    const verdict = run.flags.accept && !report.ok ? await accept(comparison) : { report };
    const page = run.flags.html && (await writePage(run, asset, await comparison.job([]), verdict.report));
    return { ...verdict, asset, models, page };
  };
  const results: Checked[] = [];
  for (const asset of assets) results.push(await check(asset).catch((error) => ({ asset, error: failureText(error) })));
  return results;
}
