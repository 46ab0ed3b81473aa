import { Command } from "commander";
import { OPERATIONS } from "../operations/table.js";
import { readPackageJson } from "../server/package-files.js";
import { type Extraction, extractRig } from "./blender/extract.js";
import { checkCommand } from "./check/command.js";
import { FileGuard } from "./file-guard.js";
import { addArmatureFlag, addBlenderFlags, repeated } from "./flags.js";
import { operationCommand } from "./operation-command.js";
import { writeOutputs } from "./output.js";
import { withProgressBar } from "./progress-bar.js";
import { viewCommand } from "./view/command.js";

async function extractFile(file: string, flags: Extraction & { output?: string }): Promise<void> {
  const guard = new FileGuard();
  guard.willRead(file);
  guard.willWrite(flags.output, "json");
  const rig = await withProgressBar((progress) => {
    progress?.(`Opening ${file} in Blender`, 0, 1);
    return extractRig(file, flags);
  });
  await writeOutputs([{ path: flags.output, chunks: [rig] }]);
}

function extractCommand(): Command {
  const command = new Command("extract")
    .summary("A .blend file as a rig document")
    .description("Runs Blender on a file, and writes its rig with Blender's own poses as `expected`.")
    .argument("<file>", "A .blend file.")
    .option("--action <name>", "Take only this action. It may be repeated.", repeated)
    .option("--frames <list>", "Where to record poses, such as 1,2.5,7 or 1..60. Default: a few frames of each action.")
    .option("-o, --output <file>", "Write here, not to standard output.");
  return addArmatureFlag(addBlenderFlags(command)).action(extractFile).exitOverride();
}

function serveCommand(): Command {
  return new Command("serve")
    .summary("Run the HTTP service")
    .description("Serves until SIGTERM or SIGINT. The other settings come from RIGPROOF_ environment variables.")
    .option("--port <number>", "Default: PORT, or 3000.", Number)
    .option("--host <address>", "Default: HOST, or 127.0.0.1.")
    .action(async (address: { port?: number; host?: string }) => {
      // No other command should wait for fastify to load.
      const { serve } = await import("../server/serve.js");
      await serve(address);
    })
    .exitOverride();
}

/** With `args`, only the operations that they name get their flags, which take a tenth of the time to start. */
export function buildProgram(args?: readonly string[]): Command {
  const { name, version, description } = readPackageJson<Record<string, string>>("package.json");
  const program = new Command(name)
    .description(description)
    .version(version)
    .addHelpText("after", "\nExit codes: 0 ok, 1 not ok, 2 unusable input.")
    .exitOverride();
  for (const command of [
    ...OPERATIONS.map((operation) => operationCommand(operation, args?.includes(operation.name))),
    viewCommand(),
    checkCommand(),
    extractCommand(),
    serveCommand(),
  ]) {
    program.addCommand(command);
  }
  return program;
}
