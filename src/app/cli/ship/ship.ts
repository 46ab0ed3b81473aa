// From a .blend file to a verified GLB, glTF or FBX: prepare a copy of the scene, export it, repair it, verify it.
import { readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Limits } from "../../../../schemas/limits.js";
import type { Report } from "../../../../schemas/report.js";
import { gltfProfileOf } from "../../../../schemas/steps.js";
import type { InputFile } from "../../../assets/document/parts.js";
import { counted, quoteAll } from "../../../core/issues/wording.js";
import type { Progress } from "../../../core/model/progress.js";
import { extractRigsIn, runScript, type Script } from "../blender/extract.js";
import { type Blender, type BlenderSettings, withBlender } from "../blender/run-blender.js";
import type { ShipOptions } from "./options.js";
import { type Job, type Made, runTask } from "./tasks.js";

export interface ShipRequest {
  readonly source: string;
  readonly options: Partial<ShipOptions>;
  readonly blender: BlenderSettings & { readonly armature?: string };
  /** The engine's import settings that lie beside the output. */
  readonly importSettings?: readonly InputFile[];
  readonly limits: Limits;
  /** Where to repair and verify, if not on this thread. */
  readonly run?: (job: Job, progress?: Progress) => Promise<Made>;
  readonly progress?: Progress;
}

export interface Shipped extends Made {
  /** What was done, for a person. */
  readonly lines: readonly string[];
  /** The absolute paths of the other files that Blender read. */
  readonly libraries: readonly string[];
}

/** What blender/rigproof/ship/jobs.py did to the scene, as lists of names. */
type Prepared = Record<"applied" | "converted" | "realised" | "left_out" | "clips", string[]> & { blender: string };

export async function jobScript(blender: Blender, job: object): Promise<Script> {
  const path = join(blender.folder, "job.json");
  await writeFile(path, JSON.stringify(job));
  return ["blender/ship.py", path];
}

async function shipIn(blender: Blender, request: ShipRequest): Promise<Shipped> {
  const { source, options, importSettings = [], limits, progress } = request;
  const { format, action, deform_only, time_offset, exporter = [] } = options;
  const { armature } = request.blender;
  const isFbx = format === "fbx";
  const exporterOptions = Object.fromEntries(exporter.map((each) => each.split(/=(.*)/s, 2)));
  const { maxInfluences } = gltfProfileOf(options);

  progress?.(`Preparing ${basename(source)} in Blender`, 0, 1);
  const preparing = await jobScript(blender, {
    kind: "prepare",
    exporter: isFbx ? "fbx" : "gltf",
    options: exporterOptions,
    all_influences: maxInfluences > 4,
    ...{ armature, action, deform_only, time_offset },
  });
  const extraction = { armature, action: action === undefined ? [] : [action], everyFinalPose: true };
  const { rigs, libraries } = await extractRigsIn(source, blender, extraction, preparing);
  const prepared: Prepared = JSON.parse(await readFile(join(blender.folder, "prepared.json"), "utf8"));
  const rig = rigs.map((content) => ({ name: basename(source), content }));
  const run = (task: Job["task"], name: string, content: Uint8Array, more: object = {}): Promise<Made> => {
    const parts = { rig, export: [...importSettings, { name, content }] };
    return (request.run ?? runTask)({ task, parts, options: { ...options, ...more }, limits }, progress);
  };

  // The GLB behind an FBX never meets the engine, so only the target's limit on weights applies to it.
  const forFbx = { format: "glb", target: undefined, max_influences: Math.min(maxInfluences, 32) };
  const glb = await readFile(join(blender.folder, "prepared.glb"));
  const repaired = await run("repair", `export.${isFbx ? "glb" : format}`, glb, isFbx ? forFbx : {});
  const { ok, tolerance, max_error, size, repair } = repaired.report;
  const writeFbx = async (slack: number): Promise<Made> => {
    progress?.("Writing the FBX in Blender", 0, 1);
    await writeFile(join(blender.folder, "repaired.glb"), repaired.bytes);
    const script = await jobScript(blender, { kind: "fbx", options: exporterOptions, slack, size });
    const bytes = await runScript(source, blender, script, "shipped.fbx");
    const { report } = await run("verify", "export.fbx", bytes, { time_offset: undefined });
    return { bytes, report: { ...report, repair } };
  };
  let made = isFbx ? await writeFbx(Math.max(tolerance - max_error.vertex, tolerance / 20)) : repaired;
  // Keys are dropped by an estimate. If that was too bold, nearly all are kept.
  if (ok && !made.report.ok) made = await writeFbx(tolerance / 100);
  const written = `Wrote ${made.bytes.length.toLocaleString("en-US")} bytes.`;
  const { causes, issues } = made.report;
  const report = { ...made.report, causes: causes.map(withOwnFix), issues: issues.map(withOwnFix) };
  return { ...made, report, lines: [...preparedLines(prepared), ...repairedLines(made.report), written], libraries };
}

/** A fix may end by naming `export` or `repair`, which has just been done. */
const withOwnFix = <Finding extends { fix?: string }>(finding: Finding): Finding =>
  finding.fix ? { ...finding, fix: finding.fix.replace(/ Or run `rigproof .*/, "") } : finding;

function preparedLines({ applied, converted, realised, left_out, clips, blender }: Prepared): string[] {
  const line = (what: string, names: readonly string[]): string[] =>
    names.length > 0 ? [`${what} ${quoteAll([...new Set(names)], 4)}.`] : [];
  return [
    ...line("Applied the modifiers of", applied),
    ...line("Made meshes of", converted),
    ...line("Realised the instances of", realised),
    ...line("Left out", left_out),
    ...line(`Baked ${counted(clips.length, "clip")} in Blender ${blender}:`, clips),
  ];
}

/** A change that was made once for each clip or mesh gets one line. */
function repairedLines({ repair }: Report): string[] {
  const changes = repair?.changes ?? [];
  return [...new Set(changes.map(({ kind }) => kind))].map((kind) => {
    const [first, ...others] = changes.filter((change) => change.kind === kind);
    return others.length > 0 ? `${first.message} (And ${others.length} more like it.)` : first.message;
  });
}

export const ship = (request: ShipRequest): Promise<Shipped> =>
  withBlender(request.source, request.blender, (blender) => shipIn(blender, request));
