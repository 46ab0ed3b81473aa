import { Command } from "commander";
import { addBlenderFlags } from "../flags.js";

export const initCommand = (): Command =>
  addBlenderFlags(new Command("init"))
    .summary("Write a rigproof.json for a project")
    .description("Pairs each source with its exports by what they hold, finds the engine, and writes rigproof.json.")
    .argument("[folder]", "The folder that holds the sources and the exports.", ".")
    .option("--workflow", "Also write a GitHub workflow that runs `check`.")
    .action(async (folder, flags) => (await import("./run-init.js")).runInit(folder, flags))
    .exitOverride();
