// One run of `rigproof build`: makes each export that rigproof.json names, unless it is up to date.
import { createHash } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { PROJECT_FILE } from "../../../../schemas/project.js";
import { extensionOf } from "../../../assets/formats/source-file.js";
import { RIG_PART } from "../../operations/operation.js";
import { isBlend } from "../blender/run-blender.js";
import { areCurrent, digestOf, digestsOf, MISSING } from "../check/cache.js";
import { type Asset, openProject } from "../check/find-assets.js";
import { whileLocked } from "../check/project-file.js";
import { pathFrom } from "../check/project-files.js";
import { ProjectRun } from "../check/project-run.js";
import { attempt, EXIT, failedTo, UsageError } from "../exit.js";
import type { ProjectFlags } from "../flags.js";
import { importSettingsBeside, readFiles } from "../inputs.js";
import { type Output, print, writeOutputs } from "../output.js";
import { failureText, reportText } from "../report-text.js";
import { printable, printableLines } from "../terminal.js";
import { BLENDER_FORMATS, type ShipOptions, ship } from "./ship.js";

/** It says which exports `build` wrote, and from what. Its paths are relative to the project's folder. */
const LOCK_FILE = "rigproof.lock";

/** Each string is a SHA-256 digest. */
const entrySchema = z.object({
  file: z.string(),
  options: z.string(),
  inputs: z.record(z.string(), z.string()),
  ok: z.boolean(),
});
type LockEntry = z.output<typeof entrySchema>;
const lockSchema = z.object({ format: z.literal(1), exports: z.record(z.string(), entrySchema) });

async function readLock(path: string): Promise<Map<string, LockEntry>> {
  const text = await readFile(path, "utf8").catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOENT" ? undefined : failedTo(`read ${path}`)(error),
  );
  const lock = text === undefined ? { exports: {} } : attempt(() => lockSchema.parse(JSON.parse(text.trimStart())));
  if (lock) return new Map(Object.entries(lock.exports));
  throw new UsageError(`${path} is not as \`build\` writes it. Restore it, or delete it and build with --force.`);
}

function lockOutput(path: string, entries: ReadonlyMap<string, LockEntry>): Output {
  const exports = Object.fromEntries([...entries].sort(([a], [b]) => (a < b ? -1 : 1)));
  return { path, chunks: [`${JSON.stringify({ format: 1, exports }, null, 2)}\n`] };
}

const STATES = ["built", "up to date", "skipped", "failed"] as const;
type Result = readonly [state: (typeof STATES)[number], detail?: string];

/** The bound is the tolerance that `check` will use. */
function optionsOf({ options, rules }: Asset, output: string): Partial<ShipOptions> {
  const { tolerance, allow, deny, target, max_bones, max_influences, action, time_offset } = options;
  const exporter = Object.assign({}, ...rules.map(({ build }) => build?.exporter));
  return {
    ...{ format: extensionOf(output), tolerance, allow, deny, target, max_bones, max_influences, action, time_offset },
    ...Object.assign({}, ...rules.map(({ build }) => build)),
    exporter: Object.entries(exporter).map(([name, value]) => `${name}=${value}`),
  };
}

function whyNotBuilt({ source, exports, missing, options }: Asset, output: string): string | undefined {
  if (exports.length + missing.length > 1) return "it is one of several files, and build writes a single one";
  const formats = isBlend(source) ? BLENDER_FORMATS : ["glb"];
  if (!formats.includes(extensionOf(output))) return `from ${source}, build writes only ${formats.join(", ")}`;
  const foreign = (["names", "axes", "fps", "meters_per_unit", "clip"] as const).find((name) => options[name]);
  return foreign && `its option ${foreign} describes another exporter's file`;
}

/** Also gives the other files that it read, by their paths from the project's folder. */
async function make(run: ProjectRun, asset: Asset, path: string, options: Partial<ShipOptions>) {
  const { folder, limits, tasks } = run;
  const [source, importSettings] = [join(folder, asset.source), await importSettingsBeside(path, { limits })];
  const linked: string[] = [];
  if (!isBlend(source)) {
    const parts = { rig: await readFiles(source, RIG_PART, { limits }), import_settings: importSettings };
    return { ...(await tasks.bake({ parts, options, limits })), lines: [], linked };
  }
  const willRead = (library: string): void => {
    run.guard.willRead(library);
    linked.push(pathFrom(folder, library));
  };
  const blender = { ...run.flags, armature: asset.armature };
  return { ...(await ship({ source, options, blender, importSettings, limits, tasks, guard: { willRead } })), linked };
}

async function build(run: ProjectRun, asset: Asset, output: string): Promise<Result> {
  const { folder, flags, guard } = run;
  const reason = whyNotBuilt(asset, output);
  if (reason) return [asset.missing.length > 0 ? "failed" : "skipped", reason];
  const [path, lockPath, options] = [join(folder, output), join(folder, LOCK_FILE), optionsOf(asset, output)];
  // Accepting a loss changes no file.
  const optionsDigest = digestOf(JSON.stringify([asset.source, asset.armature, { ...options, allow: undefined }]));
  const [entry, found] = [(await readLock(lockPath)).get(output), await digestsOf(folder, [output])];
  await mkdir(dirname(path), { recursive: true }).catch(failedTo(`make ${dirname(path)}`));
  guard.willWrite(path);
  const isOurs = entry?.file === found[output];
  const isAlike = isOurs && entry.ok && entry.options === optionsDigest;
  if (isAlike && (await areCurrent(folder, entry.inputs))) return ["up to date"];
  if (!isOurs && asset.exports.length > 0 && !flags.force) {
    return ["failed", "build did not write this file, or it was changed since. --force replaces it"];
  }

  const ofSource = await digestsOf(folder, [asset.source]);
  const { bytes, report, lines, linked } = await make(run, asset, path, options);
  const inputs = { ...ofSource, ...(await digestsOf(folder, linked)) };
  const text = reportText({ sources: [asset.source], exports: [output], report, lines, verbose: flags.verbose });
  // Where there is no file yet, the best one is written, so that `check --accept` can record what it loses.
  if (!report.ok && found[output] !== MISSING) return ["failed", `the old file was kept\n${text}`];
  await whileLocked(lockPath, async () => {
    if (!(await areCurrent(folder, found))) throw new UsageError(`${path} was changed while it was being built.`);
    const file = createHash("sha256").update(bytes).digest("hex");
    const entries = (await readLock(lockPath)).set(output, { file, options: optionsDigest, inputs, ok: report.ok });
    await writeOutputs([{ path, chunks: [bytes] }, lockOutput(lockPath, entries)]);
  });
  if (!report.ok) return ["failed", `the best file that was found was written\n${text}`];
  return ["built", flags.verbose ? `\n${text}` : undefined];
}

export async function runBuild(folder: string, flags: ProjectFlags): Promise<void> {
  const run = new ProjectRun(folder, flags);
  const { sources, faults } = await openProject(folder, run.limits);
  const named = sources.flatMap(({ assets }) => assets.filter(({ declared }) => declared !== undefined));
  if (named.length === 0) {
    const message = `There is nothing to build in ${folder}: ${PROJECT_FILE} names no export. \`rigproof init\` writes one.`;
    throw new UsageError(message, faults);
  }
  await readLock(join(folder, LOCK_FILE));
  const states: Result[0][] = [];
  const buildOne = async (asset: Asset): Promise<void> => {
    const output = asset.declared as string;
    const [state, detail] = await build(run, asset, output).catch((error): Result => ["failed", failureText(error)]);
    states.push(state);
    const more = detail ? `: ${printableLines(detail.trimEnd()).replace(/\n(?=.)/g, "\n  ")}` : "";
    if (state !== "up to date") await print(`[${states.length}/${named.length}] ${state} ${printable(output)}${more}`);
  };
  await Promise.all(named.map((asset) => run.inTurn(buildOne, asset)));
  for (const fault of faults) await print(`error: ${printable(fault)}`);
  const counts = STATES.map((state) => [states.filter((each) => each === state).length, state] as const);
  await print(`${counts.flatMap(([count, state]) => (count > 0 ? `${count} ${state}` : [])).join(", ")}.`);
  if (states.includes("failed") || faults.length > 0) process.exitCode = EXIT.notOk;
}
