import { Command, InvalidArgumentError } from "commander";
import { z } from "zod";
import { reportShape } from "../../../../schemas/options.js";
import { parseOptions } from "../../operations/options.js";
import { addBlenderFlags, addFlags, numberFlag } from "../flags.js";
import { setReportingAction } from "../stale-reports.js";
import { CACHE_FOLDER, type CheckFlags } from "./check-flags.js";
import { earlierPages, INDEX_PAGE } from "./pages.js";

function parseShard(text: string): CheckFlags["shard"] {
  const [shard, shards] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).slice(1).map(Number);
  if (shard >= 1 && shard <= shards) return [shard, shards];
  throw new InvalidArgumentError("Expected a shard from 1, a slash and the number of shards, such as 2/4.");
}

export function checkCommand(): Command {
  const command = new Command("check")
    .summary("Verify every export in a folder")
    .description("Finds each .blend file or rig document and its exports, and verifies them as rigproof.json says.")
    .argument("[folder]", "The folder that holds the assets, and perhaps rigproof.json.", ".")
    .option("--accept", "Record today's exports and known losses in rigproof.json, so that only regressions fail.")
    .option("--shard <n/of>", "Check only one share of the sources, such as 2/4.", parseShard)
    .option(
      "--jobs <number>",
      "Sources to check at once. Default: one for each CPU and GiB of memory.",
      numberFlag(z.int().min(1), "a whole number, from 1"),
    )
    .option("--cache <folder>", `Where to keep results between runs. Default: ${CACHE_FOLDER} in the folder.`)
    .option("--no-cache", "Neither use nor keep results.")
    .option("--verbose", "Also print every finding of each asset that fails.")
    .option("--json", "Print the results as JSON.")
    .option("--junit <file>", "Also write the results as JUnit XML.")
    .option("--markdown <file>", "Also write the results as Markdown, for a pull request.")
    .option("--html <folder>", `Also write a 3D page for each asset, and ${INDEX_PAGE}.`);
  const optionsSchema = z.object(reportShape).omit({ strict: true });
  const readOptions = addFlags(addBlenderFlags(command), optionsSchema);

  const reportPaths = (): (string | undefined)[] => {
    const { junit, markdown, html, shard } = command.opts<CheckFlags>();
    return [junit, markdown, ...(html ? earlierPages(html, shard) : [])];
  };
  return setReportingAction(command, reportPaths, async () => {
    const { runCheck } = await import("./run-check.js");
    await runCheck(command.processedArgs[0], parseOptions(optionsSchema, readOptions()), command.opts<CheckFlags>());
  });
}
