// One run of `rigproof check`: find the assets, verify them side by side, and write what was asked for.
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { type AssetOptions, PROJECT_FILE } from "../../../../schemas/project.js";
import { readConfig } from "../../server/config.js";
import { thisMachine } from "../../server/machine.js";
import { EXIT, failedTo, UsageError } from "../exit.js";
import { FileGuard, isStandardStream } from "../file-guard.js";
import { type Output, writeOutputs } from "../output.js";
import { withProgressBar } from "../progress-bar.js";
import { printable, printError } from "../terminal.js";
import { Cache } from "./cache.js";
import { CACHE_FOLDER, type CheckFlags, INDEX_PAGE } from "./check-flags.js";
import { type Checked, Checker, type CheckSettings } from "./checker.js";
import { openProject, type Source } from "./find-assets.js";
import { readProjectFile, withEntries } from "./project-file.js";
import * as summaries from "./summary.js";
import { findUnneeded } from "./unneeded.js";

/** Room for a Blender, or for a large character on a thread. */
const MEMORY_A_JOB = 2 ** 30;

function defaultJobs(): number {
  const { cpus, memory } = thisMachine();
  return Math.max(1, Math.min(cpus, Math.floor(memory / MEMORY_A_JOB)));
}

function checkAll(sources: readonly Source[], settings: CheckSettings): Promise<Checked[]> {
  return withProgressBar(async (progress) => {
    const checker = new Checker(settings);
    const waiting = new Set(sources);
    const showProgress = (): void => {
      const [first] = waiting;
      if (first) progress?.(`Checking ${first.path}`, sources.length - waiting.size, sources.length);
    };
    showProgress();
    const check = async (source: Source): Promise<Checked[]> => {
      const results = await checker.check(source.assets);
      waiting.delete(source);
      showProgress();
      return results;
    };
    const limit = pLimit(settings.jobs);
    try {
      return (await Promise.all(sources.map((source) => limit(check, source)))).flat();
    } finally {
      await checker.close();
    }
  });
}

function claimReports({ junit, markdown, html }: CheckFlags, guard: FileGuard): void {
  if (junit) guard.willWrite(junit, "xml");
  if (markdown) guard.willWrite(markdown, "md");
  if (html) guard.willWrite(join(html, INDEX_PAGE));
}

function reportOutputs(summary: summaries.Summary, flags: CheckFlags, guard: FileGuard): Output[] {
  const { junit, markdown, html, json } = flags;
  claimReports(flags, guard);
  const outputs: Output[] = [];
  if (junit) outputs.push({ path: junit, chunks: [summaries.summaryJunit(summary)] });
  if (markdown) outputs.push({ path: markdown, chunks: [summaries.summaryMarkdown(summary)] });
  if (html) {
    outputs.push({ path: join(html, INDEX_PAGE), chunks: [summaries.summaryHtml(summary)] });
    for (const { asset, page } of summary.results) {
      if (page === undefined) continue;
      const path = join(html, summaries.pageName(asset));
      guard.willWrite(path);
      outputs.push({ path, chunks: [page] });
    }
  }
  // A report that was sent to standard output has it to itself.
  if (outputs.some(({ path }) => isStandardStream(path))) return outputs;
  const shown = json ? summaries.summaryJson(summary) : summaries.summaryText(summary, process.stdout);
  return [...outputs, { path: undefined, chunks: [shown] }];
}

/** The file is read again, since the user or another shard may have changed it during a long run. */
async function recordAccepted(path: string, results: readonly Checked[]): Promise<void> {
  const changed = results.filter(({ accepted }) => accepted.length > 0);
  if (changed.length === 0) return;
  const { text } = await readProjectFile(path);
  const edited = changed.reduce((before, { asset, accepted }) => withEntries(before, asset.key, accepted), text);
  await writeOutputs([{ path, chunks: [edited] }]);
}

export async function runCheck(folder: string, options: AssetOptions, flags: CheckFlags): Promise<void> {
  const { limits } = readConfig();
  const projectPath = join(folder, PROJECT_FILE);
  const { sources, rules } = await openProject(folder, limits);
  const exported = sources.filter(({ assets }) => assets.length > 0);
  const withoutExport = sources.filter(({ assets }) => assets.length === 0).map(({ path }) => path);
  if (exported.length === 0) {
    const message = `There is nothing to check in ${folder}: no .blend file or rig document has an export. Exports lie beside their source under the same name, or where ${PROJECT_FILE} says.`;
    throw new UsageError(
      message,
      withoutExport.map((path) => `${path} has no export`),
    );
  }
  // A bad place to write is refused before the work. Which files were read is known only after it.
  if (flags.html) await mkdir(flags.html, { recursive: true }).catch(failedTo(`make ${flags.html}`));
  claimReports(flags, new FileGuard());

  const [shard, shards] = flags.shard ?? [1, 1];
  const isInShard = (_: unknown, index: number): boolean => index % shards === shard - 1;
  const guard = new FileGuard();
  guard.willRead(projectPath);
  const cache = new Cache(flags.cache === false ? undefined : (flags.cache ?? join(folder, CACHE_FOLDER)));
  const { blender, blenderTimeout, trustScripts, jobs = defaultJobs(), html, accept = false } = flags;
  const results = await checkAll(exported.filter(isInShard), {
    ...{ folder, options, limits, guard, cache, jobs },
    blender: { blender, blenderTimeout, trustScripts },
    makesPages: html !== undefined,
    accepts: accept,
  });

  const unneeded = findUnneeded(rules, sources, results);
  const summary = { results, withoutExport: withoutExport.filter(isInShard), unneeded };
  const outputs = reportOutputs(summary, flags, guard);
  await recordAccepted(projectPath, results);
  await writeOutputs(outputs);
  if (cache.fault) printError(`warning: Some results were not cached. ${printable(cache.fault)}`);
  if (!summaries.allOk(summary)) process.exitCode = results.some(({ report }) => report) ? EXIT.notOk : EXIT.unusable;
}
