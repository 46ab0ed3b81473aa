// The commands that work on a whole project. Each loads its code only when it runs.
import { Command, InvalidArgumentError } from "commander";
import { z } from "zod";
import { reportShape } from "../../../schemas/options.js";
import { parseOptions } from "../operations/options.js";
import { earlierPages, INDEX_PAGE, type Shard } from "./check/pages.js";
import { addBlenderFlags, addFlags, CACHE_FOLDER, numberFlag, type ProjectFlags } from "./flags.js";
import { setReportingAction } from "./stale-reports.js";

const parseJobs = numberFlag(z.int().min(1), "a whole number, from 1");

function parseShard(text: string): Shard {
  const [shard, shards] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).slice(1).map(Number);
  if (shard >= 1 && shard <= shards) return [shard, shards];
  throw new InvalidArgumentError("Expected a shard from 1, a slash and the number of shards, such as 2/4.");
}

export const initCommand = (): Command =>
  addBlenderFlags(new Command("init"))
    .summary("Write a rigproof.json for a project")
    .description("Pairs each source with its exports by what they hold, finds the engine, and writes rigproof.json.")
    .argument("[folder]", "The folder that holds the sources and the exports.", ".")
    .option("--workflow", "Also write a GitHub workflow that runs `check`.")
    .action(async (folder, flags) => (await import("./init/run-init.js")).runInit(folder, flags))
    .exitOverride();

export function checkCommand(): Command {
  const command = new Command("check")
    .summary("Verify every export in a folder")
    .description("Finds each .blend file or rig document and its exports, and verifies them as rigproof.json says.")
    .argument("[folder]", "The folder that holds the assets, and perhaps rigproof.json.", ".")
    .option("--accept", "Record today's exports and known losses in rigproof.json, so that only regressions fail.")
    .option("--shard <n/of>", "Check only one share of the sources, such as 2/4.", parseShard)
    .option("--jobs <number>", "Sources to check at once. Default: one for each CPU and GiB of memory.", parseJobs)
    .option("--cache <folder>", `Where to keep results between runs. Default: ${CACHE_FOLDER} in the folder.`)
    .option("--no-cache", "Neither use nor keep results.")
    .option("--verbose", "Also print every finding of each asset that fails.")
    .option("--json", "Print the results as JSON.")
    .option("--junit <file>", "Also write the results as JUnit XML.")
    .option("--markdown <file>", "Also write the results as Markdown, for a pull request.")
    .option("--html <folder>", `Also write a 3D page for each asset, and ${INDEX_PAGE}.`);
  const optionsSchema = z.object(reportShape).omit({ strict: true });
  const readOptions = addFlags(addBlenderFlags(command), optionsSchema);
  const reportPaths = ({ junit, markdown, html, shard }: ProjectFlags) =>
    html ? [junit, markdown, ...earlierPages(html, shard)] : [junit, markdown];
  return setReportingAction(command, reportPaths, async (flags) => {
    const { runCheck } = await import("./check/run-check.js");
    await runCheck(command.processedArgs[0], parseOptions(optionsSchema, readOptions()), flags);
  });
}

export const buildCommand = (): Command =>
  addBlenderFlags(new Command("build"))
    .summary("Make each export of a project that is missing or out of date")
    .description("Runs `export` for the files that rigproof.json names, and records in rigproof.lock what it wrote.")
    .argument("[folder]", "The folder that holds rigproof.json.", ".")
    .option("--force", "Also replace files that `build` did not write, or that were changed since.")
    .option("--jobs <number>", "Exports to make at once. Default: one for each CPU and GiB of memory.", parseJobs)
    .option("--verbose", "Print what was done to each export, and every finding.")
    .action(async (folder, flags) => (await import("./ship/build.js")).runBuild(folder, flags))
    .exitOverride();
