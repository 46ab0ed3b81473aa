import { Command } from "commander";
import { OPERATIONS } from "../operations/table.js";
import { readPackageJson } from "../server/package-files.js";
import { extractCommand } from "./extract-command.js";
import { operationCommand } from "./operation-command.js";
import { buildCommand, checkCommand, initCommand } from "./project-commands.js";
import { viewCommand } from "./view/command.js";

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
    initCommand(),
    checkCommand(),
    buildCommand(),
    extractCommand(),
    serveCommand(),
  ]) {
    program.addCommand(command);
  }
  return program;
}
