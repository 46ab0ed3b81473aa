// A row of the table of operations as a command.
import { Command, Option } from "commander";
import { mediaTypesOf } from "../../assets/document/encode/encodings.js";
import { SETTINGS_PART } from "../operations/export.js";
import type { Operation } from "../operations/operation.js";
import { addArmatureFlag, addBlenderFlags, addFlags, repeated } from "./flags.js";
import { encodingName } from "./replies.js";
import { givesVerdict, type OwnFlags, runOperation } from "./run-operation.js";
import { exportCommand } from "./ship/options.js";
import { setReportingAction } from "./stale-reports.js";

/** Adds an argument for each part, and returns what reads each part's paths back. */
export function addParts(command: Command, { parts }: Operation): () => string[][] {
  for (const [index, { name, description, holds, optional, repeats }] of parts.entries()) {
    if (name === SETTINGS_PART.name) continue;
    // Only the last argument can take several paths.
    const isLast = index === parts.length - 1;
    const label = repeats && isLast ? `${name}...` : name;
    const more = holds === "rig" ? " It may be a .blend file, or - for standard input." : "";
    command.argument(optional ? `[${label}]` : `<${label}>`, `${description}${more}`);
    if (repeats && !isLast) command.option(`--${name} <file>`, `One more ${name}. It may be repeated.`, repeated);
  }
  return () =>
    parts.map(({ name }, index) => [command.processedArgs[index] ?? [], command.getOptionValue(name) ?? []].flat());
}

export function operationCommand(row: Operation, withFlags = true): Command {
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
