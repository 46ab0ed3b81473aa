import { Command, Option } from "commander";
import { mediaTypesOf } from "../../assets/document/encode/encodings.js";
import type { Operation } from "../operations/operation.js";
import { OPERATIONS } from "../operations/table.js";
import { readPackageJson } from "../server/package-files.js";
import { extractCommand } from "./extract-command.js";
import { addArmatureFlag, addBlenderFlags, addFlags, addParts } from "./flags.js";
import { buildCommand, checkCommand, initCommand } from "./project-commands.js";
import { encodingName } from "./replies.js";
import { givesVerdict, type OwnFlags, runOperation } from "./run-operation.js";
import { exportCommand } from "./ship/ship.js";
import { setReportingAction } from "./stale-reports.js";
import { viewCommand } from "./view/command.js";

function operationCommand(row: Operation, withFlags = true): Command {
  const operation = row.name === exportCommand.name ? exportCommand : row;
  const command = new Command(operation.name).summary(operation.summary).description(operation.description);
  const readPaths = addParts(command, operation);
  const readOptions = withFlags ? addFlags(command, operation.options) : () => ({});
  const encodings = mediaTypesOf(operation).map(encodingName);
  command
    .option("-o, --output <file>", "Write here, in the form that the extension names, not to standard output.")
    .addOption(new Option("--encoding <name>", "How to write the result.").choices(encodings))
    .option("--json", "The same as --encoding json. Where the result is a file, print its report as JSON.")
    .option("--verbose", "List every finding and each action, and not only the causes.")
    .option("--junit <file>", "Also write the report as JUnit XML.");
  if (givesVerdict(operation)) {
    command.option("--html <file>", "Also write the report as a 3D page that works offline.");
  }
  if (operation.parts.some((part) => part.holds === "rig")) addArmatureFlag(addBlenderFlags(command));

  return setReportingAction<OwnFlags>(
    command,
    ({ junit, html, output }) => [junit, html, givesVerdict(operation) ? output : undefined],
    (flags) => runOperation({ operation, paths: readPaths(), given: readOptions(), flags }),
  );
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
