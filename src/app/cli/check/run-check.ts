// One run of `rigproof check`: find the assets, verify them side by side, and write what was asked for.

import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type AssetOptions, PROJECT_FILE } from "../../../../schemas/project.js";
import { EXIT, failedTo, UsageError } from "../exit.js";
import type { ProjectFlags } from "../flags.js";
import { FileGuard, isStandardStream, type Output, writeOutputs } from "../output.js";
import { refuseToReplace } from "../stale-reports.js";
import { printable, printError } from "../terminal.js";
import { type Checked, checkAssets } from "./check-asset.js";
import { openProject } from "./find-assets.js";
import { INDEX_PAGE, pageFile, VIEWER_SCRIPT } from "./pages.js";
import { editProjectFile, withEntries } from "./project-file.js";
import { ProjectRun } from "./project-run.js";
import { isOk, type Summary, summaryJson, summaryJunit } from "./summary.js";
import { shardsHtml, summaryHtml, summaryMarkdown, summaryText } from "./summary-text.js";

function claimReports({ junit, markdown, html, shard }: ProjectFlags, guard: FileGuard): void {
  const indexes = html ? [...new Set([INDEX_PAGE, pageFile("index", shard)])].map((name) => join(html, name)) : [];
  if (junit) guard.willWrite(junit, "xml");
  if (markdown) guard.willWrite(markdown, "md");
  for (const index of indexes) guard.willWrite(index);
  for (const path of [junit, markdown, ...indexes]) refuseToReplace(path);
}

async function reportOutputs(summary: Summary, flags: ProjectFlags): Promise<Output[]> {
  const { junit, markdown, html, shard, json, verbose } = flags;
  const outputs: Output[] = [];
  if (junit) outputs.push({ path: junit, chunks: [summaryJunit(summary)] });
  if (markdown) outputs.push({ path: markdown, chunks: [summaryMarkdown(summary)] });
  if (html) {
    const { dateText, viewerScript } = await import("../html-report.js");
    outputs.push({ path: join(html, VIEWER_SCRIPT), chunks: [viewerScript()] });
    outputs.push({ path: join(html, pageFile("index", shard)), chunks: [summaryHtml(summary, dateText())] });
    if (shard) outputs.push({ path: join(html, INDEX_PAGE), chunks: [shardsHtml(shard[1])] });
  }
  // A report that was sent to standard output has it to itself.
  if (outputs.some(({ path }) => isStandardStream(path))) return outputs;
  const shown = json ? summaryJson(summary) : summaryText(summary, verbose, process.stdout);
  return [...outputs, { path: undefined, chunks: [shown] }];
}

/** An export that rigproof.json does not name gets a rule, even an empty one, so that the check fails once it is gone. */
const withAccepted = (text: string, { asset, accepted = [] }: Checked): string =>
  accepted.length > 0 || asset.declared === undefined ? withEntries(text, asset.key, accepted) : text;

export async function runCheck(folder: string, options: AssetOptions, flags: ProjectFlags): Promise<void> {
  const run = new ProjectRun(folder, flags);
  const { guard, cache, limits } = run;
  const projectPath = join(folder, PROJECT_FILE);
  const { sources, rules, skipped, faults } = await openProject(folder, limits, options);
  const isSetUp = existsSync(projectPath) || flags.accept === true;
  const exported = sources.filter(({ assets }) => assets.length > 0);
  if (exported.length === 0) {
    const advice = isSetUp
      ? `Exports lie beside their source under the same name, or where ${PROJECT_FILE} says.`
      : "Run `rigproof init` to pair them by what they hold.";
    const message = `There is nothing to check in ${folder}: no .blend file or rig document has an export. ${advice}`;
    throw new UsageError(message, [...faults, ...skipped.map(({ path, reason }) => `${path}: ${reason}`)]);
  }
  // A bad place to write is refused before the work. Which files were read is known only after it.
  if (flags.html) await mkdir(flags.html, { recursive: true }).catch(failedTo(`make ${flags.html}`));
  claimReports(flags, new FileGuard());

  const [shard, shards] = flags.shard ?? [1, 1];
  const isInShard = (_: unknown, index: number): boolean => index % shards === shard - 1;
  guard.willRead(projectPath);
  const own = exported.filter(isInShard);
  const results = await run.forEach("Checking", own, ({ assets }) => checkAssets(run, assets, sources));
  // A folder that the user named may be other projects' cache too.
  await cache.prune(flags.cache ? undefined : sources.map(({ path }) => path));

  const summary = { sources, rules, results, skipped: skipped.filter(isInShard), faults, isSetUp };
  claimReports(flags, guard);
  if (flags.accept) await editProjectFile(projectPath, (text) => results.reduce(withAccepted, text));
  await writeOutputs(await reportOutputs(summary, flags));
  if (cache.fault) printError(`warning: Some results were not cached. ${printable(cache.fault)}`);
  if (isOk(summary)) return;
  const isUnusable = results.length > 0 && results.every(({ report, asset }) => !report && !asset.missing.length);
  process.exitCode = isUnusable ? EXIT.unusable : EXIT.notOk;
}
