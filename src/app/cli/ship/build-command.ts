import { Command } from "commander";
import { z } from "zod";
import { addBlenderFlags, numberFlag } from "../flags.js";

export function buildCommand(): Command {
  const command = new Command("build")
    .summary("Make each export of a project that is missing or out of date")
    .description("Runs `export` for the files that rigproof.json names, and records in rigproof.lock what it wrote.")
    .argument("[folder]", "The folder that holds rigproof.json.", ".")
    .option("--force", "Also replace files that `build` did not write, or that were changed since.")
    .option(
      "--jobs <number>",
      "Exports to make at once. Default: one for each CPU and GiB of memory.",
      numberFlag(z.int().min(1), "a whole number, from 1"),
    )
    .option("--verbose", "Print what was done to each export, and every finding.");
  return addBlenderFlags(command)
    .action(async (folder, flags) => (await import("./build.js")).runBuild(folder, flags))
    .exitOverride();
}
