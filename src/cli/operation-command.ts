// A row of the table of operations as a command.
import { Command, Option } from "commander";
import type { Report } from "../../schemas/report.js";
import { reportSchema } from "../../schemas/report.js";
import { type MediaType, mediaTypesOf } from "../document/encode/encodings.js";
import type { Operation } from "../operations/operation.js";
import { parseOptions } from "../operations/options.js";
import { enforceStrict } from "../operations/problem.js";
import { readConfig } from "../server/config.js";
import type { Extraction } from "./blender.js";
import { EXIT, UsageError } from "./exit.js";
import { addBlenderFlags, addFlags } from "./flags.js";
import { htmlReport } from "./html-report.js";
import { readParts } from "./inputs.js";
import { junitXml } from "./junit.js";
import { isStandardStream, protectInputs, writeOutput } from "./output.js";
import { encodingName, extensionOf, writeReply } from "./replies.js";
import { issuesText, reportText } from "./report-text.js";
import { printError } from "./terminal.js";

/** The flags that only the command line has. */
interface OwnFlags extends Pick<Extraction, "blender" | "armature"> {
  readonly output?: string;
  readonly encoding?: string;
  readonly json?: boolean;
  readonly junit?: string;
  readonly html?: string;
}

/** Its reply is the report itself, and its exit code the verdict. */
const givesVerdict = (operation: Operation): boolean => operation.reply === reportSchema;

/** What was asked for; else what the output's extension says; else JSON, or for a verdict, text. */
function replyType(operation: Operation, { encoding, json, output }: OwnFlags): MediaType | undefined {
  const named = (name: string | undefined): MediaType | undefined =>
    mediaTypesOf(operation).find((type) => encodingName(type) === name);
  const chosen = named(json ? "json" : encoding) ?? named(extensionOf(output));
  return chosen ?? (givesVerdict(operation) ? undefined : "application/json");
}

/** Blender records the frames that a verdict is on, and fractional ones, which it would not otherwise bake. */
function extractionFor(
  operation: Operation,
  { blender, armature }: OwnFlags,
  given: Record<string, unknown>,
): Extraction {
  const isFractional = /(?<!\.)\.\d/.test(String(given.frames));
  const frames = given.frame ?? (givesVerdict(operation) || isFractional ? given.frames : undefined);
  return { blender, armature, frames: frames === undefined ? undefined : String(frames) };
}

/** The extensions that promise a form. Any other, such as `.txt`, can hold anything. */
const FORMS = new Set(["json", "cbor", "ndjson", "cbor-seq", "glb", "gltf", "smd", "fbx", "blend", "html", "xml"]);

function checkExtension(operation: Operation, options: object, flags: OwnFlags): void {
  const extension = extensionOf(flags.output);
  const type = replyType(operation, flags);
  const file = "format" in options && options.format !== "json" ? options.format : undefined;
  const form = file ?? (type ? encodingName(type) : "text");
  if (FORMS.has(extension) && extension !== form) {
    throw new UsageError(`${flags.output} would hold ${form}, not ${extension}. Give it another extension.`);
  }
}

function warnOf({ issues }: Report): void {
  const worthSaying = issues.filter((issue) => issue.severity !== "info");
  if (worthSaying.length > 0) printError(issuesText(worthSaying, process.stderr));
}

async function execute(
  operation: Operation,
  paths: string[][],
  given: Record<string, unknown>,
  flags: OwnFlags,
): Promise<void> {
  const extension = extensionOf(flags.output);
  if (operation.options.shape.format?.safeParse(extension).success) given.format ??= extension;
  const options = parseOptions(operation.options, given);
  checkExtension(operation, options, flags);
  const { limits } = readConfig();
  await protectInputs([flags.output, flags.junit, flags.html], paths.flat());

  const parts = await readParts(operation.parts, paths, extractionFor(operation, flags, given), limits);
  const outcome = await operation.run(parts, options, limits);
  const report = outcome.kind === "series" ? outcome.series.report() : outcome.report;
  const subject = paths.flat().join(" against ");
  if (flags.junit) await writeOutput(flags.junit, [junitXml(subject, report)]);
  if (flags.html) {
    const page = await htmlReport({ title: subject, parts, options: given, report }, limits);
    await writeOutput(flags.html, [page]);
  }
  if (!givesVerdict(operation)) {
    enforceStrict(report, options);
    warnOf(report);
  } else if (!report.ok) process.exitCode = EXIT.notOk;

  const type = replyType(operation, flags);
  if (type) return writeReply(outcome, type, flags.output);
  const terminal = isStandardStream(flags.output) ? process.stdout : undefined;
  await writeOutput(flags.output, [reportText(subject, report, terminal)]);
}

export function operationCommand(operation: Operation): Command {
  const command = new Command(operation.name).summary(operation.summary).description(operation.description);
  for (const { name, description, holds, optional, repeats } of operation.parts) {
    const label = repeats ? `${name}...` : name;
    const more = holds === "rig" ? " It may be a .blend file, or - for standard input." : "";
    command.argument(optional ? `[${label}]` : `<${label}>`, `${description}${more}`);
  }
  const readFlags = addFlags(command, operation.options);
  const encodings = mediaTypesOf(operation).map(encodingName);
  command
    .option("-o, --output <file>", "Write here, in the form that the extension names, not to standard output.")
    .addOption(new Option("--encoding <name>", "How to write the result.").choices(encodings))
    .option("--json", "The same as --encoding json.")
    .option("--junit <file>", "Also write the report as JUnit XML.");
  if (givesVerdict(operation))
    command.option("--html <file>", "Also write the report as a 3D page that works offline.");
  if (operation.parts.some((part) => part.holds === "rig")) addBlenderFlags(command);
  return command.action(() => {
    const paths = command.processedArgs.map((given: string | string[] | undefined) => [given ?? []].flat());
    return execute(operation, paths, readFlags(), command.opts<OwnFlags>());
  });
}
