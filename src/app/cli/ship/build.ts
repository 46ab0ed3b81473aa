// One run of `rigproof build`: makes each export that rigproof.json names, unless it is up to date.
import { createHash } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import pLimit from "p-limit";
import { Piscina } from "piscina";
import { PROJECT_FILE } from "../../../../schemas/project.js";
import { extensionOf } from "../../../assets/formats/source-file.js";
import { RIG_PART } from "../../operations/rig-part.js";
import { commandLimits } from "../../server/config.js";
import { isBlend } from "../blender/extract.js";
import type { BlenderSettings } from "../blender/run-blender.js";
import { digestOf, digestOfFile } from "../check/cache.js";
import { type Asset, openProject } from "../check/find-assets.js";
import { defaultJobs } from "../check/jobs.js";
import { EXIT, failedTo, UsageError } from "../exit.js";
import { FileGuard } from "../file-guard.js";
import { importSettingsBeside, readFiles } from "../inputs.js";
import { writeOutputs } from "../output.js";
import { failureText, reportText } from "../report-text.js";
import { printable, printableLines } from "../terminal.js";
import { LOCK_FILE, type LockEntry, lockOutput, readLock } from "./lock-file.js";
import { BLENDER_FORMATS, type ShipOptions } from "./options.js";
import { type Shipped, ship } from "./ship.js";
import type { Job, Made } from "./tasks.js";

export interface BuildFlags extends BlenderSettings {
  readonly force?: boolean;
  readonly jobs?: number;
  readonly verbose?: boolean;
}

const STATES = ["built", "up to date", "skipped", "failed"] as const;
type Result = readonly [state: (typeof STATES)[number], detail?: string];

const MISSING = "missing";
const digestAt = (path: string): Promise<string> => digestOfFile(path).catch(() => MISSING);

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

class Builder {
  readonly #guard = new FileGuard();
  readonly #limits = commandLimits();
  readonly #oneAtATime = pLimit(1);
  readonly #lockPath: string;

  constructor(
    private readonly folder: string,
    private readonly flags: BuildFlags,
    private readonly pool: Piscina<Job, Made | string>,
  ) {
    this.#lockPath = join(folder, LOCK_FILE);
  }

  async #run(job: Job): Promise<Made> {
    const made = await this.pool.run(job);
    if (typeof made !== "string") return made;
    const [message, ...details] = made.replace(/^error:? /, "").split("\n");
    throw new UsageError(message, details);
  }

  async #make({ source: name, armature }: Asset, path: string, options: Partial<ShipOptions>): Promise<Shipped> {
    const [source, limits] = [join(this.folder, name), this.#limits];
    const run = (job: Job): Promise<Made> => this.#run(job);
    const importSettings = await importSettingsBeside(path, { limits });
    const blender = { ...this.flags, armature };
    if (isBlend(source)) return ship({ source, options, blender, importSettings, limits, run });
    const rig = await readFiles(source, RIG_PART, { limits, extraction: {} });
    const parts = { rig, import_settings: importSettings };
    return { ...(await run({ task: "bake", parts, options, limits })), lines: [], libraries: [] };
  }

  async #isCurrent({ inputs }: LockEntry): Promise<boolean> {
    for (const [input, digest] of Object.entries(inputs)) {
      if ((await digestAt(resolve(this.folder, input))) !== digest) return false;
    }
    return true;
  }

  async build(asset: Asset, output: string): Promise<Result> {
    const { folder, flags } = this;
    const reason = whyNotBuilt(asset, output);
    if (reason) return [asset.missing.length > 0 ? "failed" : "skipped", reason];
    const path = join(folder, output);
    const options = optionsOf(asset, output);
    // Accepting a loss changes no file.
    const optionsDigest = digestOf(JSON.stringify([asset.source, asset.armature, { ...options, allow: undefined }]));
    const [entry, found] = [(await readLock(this.#lockPath)).get(output), await digestAt(path)];
    await mkdir(dirname(path), { recursive: true }).catch(failedTo(`make ${dirname(path)}`));
    this.#guard.willWrite(path);
    const isOurs = entry?.file === found;
    if (isOurs && entry.ok && entry.options === optionsDigest && (await this.#isCurrent(entry))) return ["up to date"];
    if (!isOurs && asset.exports.length > 0 && !flags.force) {
      return ["failed", "build did not write this file, or it was changed since. --force replaces it"];
    }

    const inputs = { [asset.source]: await digestAt(join(folder, asset.source)) };
    const { bytes, report, lines, libraries } = await this.#make(asset, path, options);
    for (const library of libraries) {
      this.#guard.willRead(library);
      inputs[relative(folder, library).replaceAll(sep, "/")] = await digestAt(library);
    }
    const text = reportText({ sources: [asset.source], exports: [output], report, lines, verbose: flags.verbose });
    // Where there is no file yet, the best one is written, so that `check --accept` can record what it loses.
    if (!report.ok && found !== MISSING) return ["failed", `the old file was kept\n${text}`];
    await this.#oneAtATime(async () => {
      if ((await digestAt(path)) !== found) throw new UsageError(`${path} was changed while it was being built.`);
      const file = createHash("sha256").update(bytes).digest("hex");
      const written = { file, options: optionsDigest, inputs, ok: report.ok };
      const entries = (await readLock(this.#lockPath)).set(output, written);
      await writeOutputs([{ path, chunks: [bytes] }, lockOutput(this.#lockPath, entries)]);
    });
    if (!report.ok) return ["failed", `the best file that was found was written\n${text}`];
    return ["built", flags.verbose ? `\n${text}` : undefined];
  }
}

export async function runBuild(folder: string, flags: BuildFlags): Promise<void> {
  const { sources, faults } = await openProject(folder, commandLimits());
  const named = sources.flatMap(({ assets }) => assets.filter(({ declared }) => declared !== undefined));
  if (named.length === 0) {
    const message = `There is nothing to build in ${folder}: ${PROJECT_FILE} names no export. \`rigproof init\` writes one.`;
    throw new UsageError(message, faults);
  }
  await readLock(join(folder, LOCK_FILE));
  const { jobs = defaultJobs() } = flags;
  const filename = new URL("./tasks.js", import.meta.url).href;
  const pool = new Piscina<Job, Made | string>({ filename, minThreads: 0, maxThreads: jobs, idleTimeout: Infinity });
  const builder = new Builder(folder, flags, pool);
  const states: Result[0][] = [];
  const print = (text: string): Promise<void> => writeOutputs([{ path: undefined, chunks: [`${text}\n`] }]);
  const buildOne = async (asset: Asset): Promise<void> => {
    const output = asset.declared as string;
    const [state, detail] = await builder
      .build(asset, output)
      .catch((error: unknown): Result => ["failed", failureText(error)]);
    states.push(state);
    const more = detail ? `: ${printableLines(detail.trimEnd()).replace(/\n(?=.)/g, "\n  ")}` : "";
    if (state !== "up to date") await print(`[${states.length}/${named.length}] ${state} ${printable(output)}${more}`);
  };
  const limit = pLimit(jobs);
  await Promise.all(named.map((asset) => limit(buildOne, asset))).finally(() => pool.destroy());
  for (const fault of faults) await print(`error: ${printable(fault)}`);
  const counts = STATES.map((state) => [states.filter((each) => each === state).length, state] as const);
  await print(`${counts.flatMap(([count, state]) => (count > 0 ? `${count} ${state}` : [])).join(", ")}.`);
  if (states.includes("failed") || faults.length > 0) process.exitCode = EXIT.notOk;
}
