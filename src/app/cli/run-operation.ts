// One run of an operation: from paths and flags to files, messages and an exit code.

import { availableParallelism } from "node:os";
import { parse } from "node:path";
import { Worker } from "node:worker_threads";
import type { ReportOptions } from "../../../schemas/options.js";
import { rigReplySchema } from "../../../schemas/replies.js";
import { type Report, reportSchema } from "../../../schemas/report.js";
import { ENCODINGS, type MediaType, mediaTypesOf } from "../../assets/document/encode/encodings.js";
import type { InputFile, Parts } from "../../assets/document/parts.js";
import { WRITERS } from "../../assets/formats/table.js";
import type { Code } from "../../core/issues/codes.js";
import type { Progress } from "../../core/model/progress.js";
import { allowSkinThreads } from "../../runtime/skin/threads.js";
import type { Operation, Outcome } from "../operations/operation.js";
import { parseOptions } from "../operations/options.js";
import { FailedReport } from "../operations/problem.js";
import { commandLimits } from "../server/config.js";
import { type BlenderSettings, isBlend } from "./blender/run-blender.js";
import { EXIT } from "./exit.js";
import { importSettingsBeside, readParts } from "./inputs.js";
import { junitXml, reportSuite } from "./junit.js";
import { FileGuard, isStandardStream, lastExtension, type Output, writeOutputs } from "./output.js";
import { companionOutputs, encodingName, replyOutput } from "./replies.js";
import { issuesText, type ReportedFiles, type ReportView, reportText, subjectOf } from "./report-text.js";
import { isBlendImport } from "./ship/godot-import.js";
import { exportCommand, type ShipOptions, ship, usesBlendersExporter } from "./ship/ship.js";
import { refuseToReplace } from "./stale-reports.js";
import { printError, withProgressBar } from "./terminal.js";

/** Beyond this many, waking the threads takes as long as their parts of a mesh. */
const MOST_THREADS = 8;

/** For a process that runs one operation. The service and `check` give each core an operation of its own. */
function skinOnEveryCore(): void {
  allowSkinThreads(Math.min(availableParallelism(), MOST_THREADS), (workerData) => {
    // A thread that cannot start claims no work, and the others do it.
    new Worker(new URL("./skin-thread.js", import.meta.url), { workerData }).on("error", () => {}).unref();
  });
}

/** The flags that only the command line has. */
export interface OwnFlags extends BlenderSettings {
  readonly armature?: string;
  readonly output?: string;
  readonly encoding?: string;
  readonly json?: boolean;
  readonly verbose?: boolean;
  readonly junit?: string;
  readonly html?: string;
}

export interface Invocation {
  readonly operation: Operation;
  /** Those of each part. */
  readonly paths: readonly (readonly string[])[];
  /** The operation's options, as they were typed. */
  readonly given: Record<string, unknown>;
  readonly flags: OwnFlags;
}

/** Its reply is the report itself. */
export const givesVerdict = (operation: Operation): boolean => operation.reply === reportSchema;

/** Poses are still of use beside a mismatch, but a rig or a file with an error should not be shipped. */
const failsOnError = (operation: Operation): boolean =>
  givesVerdict(operation) || operation.reply === rigReplySchema || operation.files !== undefined;

/** What was asked for; else what the output's extension says; else JSON, or for a verdict, text. */
function replyType({ operation, flags: { encoding, json, output } }: Invocation): MediaType | undefined {
  const named = (name: string | undefined): MediaType | undefined =>
    mediaTypesOf(operation).find((type) => encodingName(type) === name);
  const chosen = named(json ? "json" : encoding) ?? named(lastExtension(output).replace(/^jsonl$/, "ndjson"));
  return chosen ?? (givesVerdict(operation) ? undefined : "application/json");
}

/** The output's path gives the defaults of the options `format` and `name`, where the operation has them. */
function optionsOf({ operation, given, flags: { output } }: Invocation): ReportOptions {
  const implied = isStandardStream(output) ? {} : { format: lastExtension(output), name: parse(output).name };
  const defaults = Object.entries(implied).filter(
    ([option, value]) => given[option] === undefined && operation.options.shape[option]?.safeParse(value).success,
  );
  return parseOptions(operation.options, { ...given, ...Object.fromEntries(defaults) });
}

/** What the output will hold, such as `glb`, `json` or `text`. */
function formOf(invocation: Invocation, options: object): string {
  const onlyFile = Object.values(WRITERS).find(({ mediaType }) => invocation.operation.files?.includes(mediaType));
  const file = "format" in options ? String(options.format) : onlyFile?.extension;
  const type = replyType(invocation);
  if (file !== undefined && file !== "json") return file;
  return type ? encodingName(type) : "text";
}

/** Blender records the frames that a verdict is on, and fractional ones, which it would not otherwise bake. */
export function framesToRecord(operation: Operation, { frame, frames }: Record<string, unknown>): string | undefined {
  const isFractional = /(?<!\.)\.\d/.test(String(frames));
  return (frame ?? (givesVerdict(operation) || isFractional ? frames : undefined))?.toString();
}

/** A .blend file's `expected` poses are the extractor's, so comparing them checks nothing that the user made. */
function subjectFor({ operation, paths, flags: { output } }: Invocation, { compared, repair }: Report): ReportedFiles {
  const [sources, ...rest] = paths;
  // This verdict is on the file that was written, and the one that was given is still wrong.
  if (repair) return { sources, exports: [isStandardStream(output) ? "the repaired file" : output] };
  const others = rest.flat();
  if (!givesVerdict(operation)) return { sources: [...sources, ...others], exports: [] };
  const isRigAlone = others.length === 0 && (compared.poses === 0 || sources.every(isBlend));
  const exports = others.map((path) => (isBlendImport(path) ? "Godot's import" : path));
  return { sources, exports, note: isRigAlone ? "only the rig was checked: no export was given" : undefined };
}

/** Godot imports a .blend file itself, and that import is then the export to judge. */
function withEngineImport(invocation: Invocation, { target }: ReportOptions): Invocation {
  const [sources, exports] = invocation.paths;
  const isImported = target === "godot" && givesVerdict(invocation.operation) && exports?.length === 0;
  const imports = sources.filter(isBlend).map((source) => `${source}.import`);
  return isImported ? { ...invocation, paths: [sources, imports] } : invocation;
}

/** Runs the operation, and gives the parts that it ran on too. */
async function compute(invocation: Invocation, options: ReportOptions, guard: FileGuard, progress?: Progress) {
  const { operation, paths, given, flags } = invocation;
  const limits = commandLimits();
  // The operation chooses among the actions itself, so Blender gives them all.
  const taken = { frames: framesToRecord(operation, given), action: undefined, everyFinalPose: !!operation.files };
  const reading = { extraction: { ...flags, ...taken }, limits, guard, progress };
  // A file that is written is judged by the import settings beside it. A repair falls back on those of its input.
  const written = operation.files && !isStandardStream(flags.output) ? flags.output : undefined;
  const importSettings = written ? await importSettingsBeside(written, reading) : [];
  skinOnEveryCore();
  const [[source]] = paths;
  if (operation === exportCommand && usesBlendersExporter(source, options as ShipOptions)) {
    const { flatten, segments } = given as Partial<ShipOptions>;
    const shipping = { source, options: { ...options, flatten, segments }, blender: flags, importSettings };
    return { outcome: await ship({ ...reading, ...shipping }), parts: {} };
  }
  const parts = { ...(await readParts(operation.parts, paths, reading)) };
  const renamed = ({ name = "", content }: InputFile) => ({ name: parts.export?.[0].name + parse(name).ext, content });
  if (parts.export) parts.export = [...importSettings.map(renamed), ...parts.export];
  else if (written) parts.import_settings = importSettings;
  progress?.(`Running ${operation.name}`, 0, 1);
  return { outcome: await operation.run(parts, options, limits, progress), parts };
}

/** The JUnit file and the page, where they were asked for. */
async function reportFiles({ flags, given }: Invocation, view: ReportView, parts: Parts): Promise<Output[]> {
  const [{ report }, title] = [view, subjectOf(view.sources, view.exports)];
  const junit = () => junitXml([reportSuite(title, report, reportText(view))]);
  const files = flags.junit ? [{ path: flags.junit, chunks: [junit()] }] : [];
  if (!flags.html) return files;
  const page = await withProgressBar(async (progress) => {
    progress?.("Recording the page", 0, 1);
    return (await import("./html-report.js")).htmlReport({ title, parts, options: given, report }, commandLimits());
  });
  return [...files, { path: flags.html, chunks: [page] }];
}

/** These are no faults, but whoever uses the file must know of them. */
const ADDITIONS: readonly Code[] = ["SKELETON_CHANGED", "CORRECTIVES_ADDED"];

/** Tells of a result that is not the report itself. That goes to standard output only if the result does not. */
async function showReport({ flags }: Invocation, outcome: Outcome, view: ReportView): Promise<void> {
  const stream = isStandardStream(flags.output) ? process.stderr : process.stdout;
  const asJson = outcome.kind === "file" && (flags.json || flags.encoding === "json");
  if (asJson || view.lines?.length) {
    const chunks = asJson ? [ENCODINGS["application/json"].encode(view.report), "\n"] : [reportText(view, stream)];
    if (stream === process.stdout) return writeOutputs([{ path: undefined, chunks }]);
    for (const chunk of chunks) stream.write(chunk);
    return;
  }
  const worthSaying = view.report.issues.filter(
    ({ code, severity }) => severity !== "info" || ADDITIONS.includes(code),
  );
  if (worthSaying.length > 0) printError(issuesText(worthSaying, process.stderr));
}

export async function runOperation(typed: Invocation): Promise<void> {
  const options = optionsOf(typed);
  const invocation = withEngineImport(typed, options);
  const { operation, paths, flags } = invocation;
  const guard = new FileGuard();
  for (const path of paths.flat()) guard.willRead(path);
  guard.willWrite(flags.output, formOf(invocation, options));
  if (flags.junit) guard.willWrite(flags.junit, "xml");
  if (flags.html) guard.willWrite(flags.html, "html");
  for (const path of [flags.junit, flags.html]) refuseToReplace(path);

  const { outcome, parts } = await withProgressBar((progress) => compute(invocation, options, guard, progress));
  const { report, lines } = outcome.kind === "series" ? { report: outcome.series.report(), lines: undefined } : outcome;
  const view = { ...subjectFor(invocation, report), report, lines, verbose: flags.verbose };
  const reports = await reportFiles(invocation, view, parts);
  if (options.strict && !view.report.ok && !givesVerdict(operation)) {
    await writeOutputs(reports);
    throw new FailedReport(view.report);
  }
  await withProgressBar((progress) => {
    const type = replyType(invocation);
    const terminal = isStandardStream(flags.output) ? process.stdout : undefined;
    const reply = type
      ? replyOutput(outcome, type, flags.output, commandLimits(), progress)
      : { path: flags.output, chunks: [reportText(view, terminal)] };
    return writeOutputs([...reports, ...companionOutputs(outcome, flags.output, guard), reply]);
  });
  if (!givesVerdict(operation)) await showReport(invocation, outcome, view);
  if (!view.report.ok && failsOnError(operation)) process.exitCode = EXIT.notOk;
}
