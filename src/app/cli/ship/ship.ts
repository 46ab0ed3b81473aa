// From a .blend file to a verified GLB, glTF or FBX: prepare a copy of the scene, export it, repair it, verify it.
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import { exportOptionsSchema } from "../../../../schemas/editing.js";
import { choiceOption } from "../../../../schemas/options.js";
import type { Report } from "../../../../schemas/report.js";
import { gltfProfileOf } from "../../../../schemas/steps.js";
import type { InputFile } from "../../../assets/document/parts.js";
import { exportOperation } from "../../operations/export.js";
import type { FileOutcome, Operation } from "../../operations/operation.js";
import {
  type Blender,
  type BlenderSettings,
  type Index,
  isBlend,
  readRigs,
  withBlender,
} from "../blender/run-blender.js";
import { UsageError } from "../exit.js";
import type { InputSettings } from "../inputs.js";
import { type Made, TASKS, type TaskCall, type Tasks } from "../tasks.js";

/** The command line has Blender, and so more formats than the service. */
export const BLENDER_FORMATS: readonly string[] = ["glb", "gltf", "fbx"];

const assignment = z.string().regex(/^\w+=/, "expected a name, = and a value, such as export_tangents=true");

export const shipOptionsSchema = exportOptionsSchema.extend({
  format: choiceOption(["glb", "gltf", "fbx", "smd", "qc", "json"])
    .default("glb")
    .describe("`gltf` and `fbx` need a .blend file. `qc` is a whole model for Source or GoldSrc."),
  exporter: z
    .preprocess((value) => [value].flat(), z.array(assignment))
    .optional()
    .describe("An option of Blender's own exporter, such as `export_tangents=true`. It may be repeated."),
});
export type ShipOptions = z.output<typeof shipOptionsSchema>;

export const exportCommand: Operation = {
  ...exportOperation,
  summary: "Make a GLB, FBX, SMD or QC that moves as the source does, within a stated error",
  description:
    "Sends a prepared copy of a .blend file through Blender's own exporter, repairs what is left, and verifies the result. " +
    "A rig document, and any SMD, QC or JSON, is baked by rigproof's own writer.",
  options: shipOptionsSchema,
};

/** Only our own writer can do what these ask. */
const OF_OWN_WRITER = ["frames", "blend", "quantize"] as const;

/** Whether Blender's exporter writes the file. Refuses a request that neither it nor our own writer can meet. */
export function usesBlendersExporter(source: string, options: ShipOptions): boolean {
  const { format, exporter } = options;
  const own = OF_OWN_WRITER.find((name) => options[name]);
  if (isBlend(source) && BLENDER_FORMATS.includes(format) && !own) return true;
  if (format !== "gltf" && format !== "fbx" && !exporter) return false;
  const asked = exporter ? "--exporter" : `The format ${format}`;
  const why = own ? `cannot do --${own}` : "takes a .blend file, and writes GLB, glTF or FBX";
  throw new UsageError(`${asked} needs Blender's own exporter, which ${why}.`);
}

export interface ShipRequest extends Omit<InputSettings, "extraction"> {
  readonly source: string;
  readonly options: Partial<ShipOptions>;
  readonly blender: BlenderSettings & { readonly armature?: string };
  /** The engine's import settings that lie beside the output. */
  readonly importSettings?: readonly InputFile[];
  /** Where to repair and verify, if not on this thread. */
  readonly tasks?: Tasks;
}

/** `lines` say what was done to the scene. */
type Prepared = Index & { readonly lines: readonly string[] };

async function shipIn(blender: Blender, request: ShipRequest): Promise<FileOutcome> {
  const { source, options, importSettings = [], limits, tasks = TASKS, progress } = request;
  const { format = "glb", action, deform_only, time_offset } = options;
  const isFbx = format === "fbx";
  const exporterOptions = Object.fromEntries((options.exporter ?? []).map((each) => each.split(/=(.*)/s, 2)));
  const exporting = { exporter: isFbx ? "fbx" : "gltf", options: exporterOptions };
  const { maxInfluences } = gltfProfileOf(options);

  progress?.(`Preparing ${basename(source)} in Blender`, 0, 1);
  const taken = { armature: request.blender.armature, action: action && [action], everyFinalPose: true };
  const baking = { all_influences: maxInfluences > 4, deform_only, time_offset };
  const prepared = await blender.run<Prepared>({ kind: "prepare", ...exporting, ...taken, ...baking });
  for (const library of prepared.libraries) request.guard?.willRead(library);
  const rig = await readRigs(source, blender, prepared);
  const jobFor = (name: string, content: Uint8Array, more: object): TaskCall => ({
    parts: { rig, export: [...importSettings, { name, content }] },
    options: { ...options, ...more },
    limits,
  });

  // The GLB behind an FBX never meets the engine, so only the target's limit on weights applies to it.
  const forFbx = isFbx ? { format: "glb", target: undefined, max_influences: Math.min(maxInfluences, 32) } : {};
  const glb = await blender.read("prepared.glb");
  const repaired = await tasks.repair(jobFor(`export.${isFbx ? "glb" : format}`, glb, forFbx), progress);
  const { ok, tolerance, max_error, size, repair } = repaired.report;
  const writeFbx = async (slack: number): Promise<Made> => {
    progress?.("Writing the FBX in Blender", 0, 1);
    await writeFile(join(blender.folder, "repaired.glb"), repaired.bytes);
    const bytes = await blender.read(await blender.run({ kind: "fbx", ...exporting, slack, size }));
    const report = await tasks.verify(jobFor("export.fbx", bytes, { time_offset: undefined }), progress);
    return { bytes, report: { ...report, repair } };
  };
  let made = isFbx ? await writeFbx(Math.max(tolerance - max_error.vertex, tolerance / 20)) : repaired;
  // Keys are dropped by an estimate. If that was too bold, nearly all are kept.
  if (ok && !made.report.ok) made = await writeFbx(tolerance / 100);
  const written = `Wrote ${made.bytes.length.toLocaleString("en-US")} bytes.`;
  const { causes, issues } = made.report;
  const report = { ...made.report, causes: causes.map(withOwnFix), issues: issues.map(withOwnFix) };
  const lines = [...prepared.lines, ...repairedLines(report), written];
  return { kind: "file", mediaType: "application/octet-stream", extension: format, bytes: made.bytes, report, lines };
}

/** A fix may end by naming `export` or `repair`, which has just been done. */
const withOwnFix = <Finding extends { fix?: string }>(finding: Finding): Finding =>
  finding.fix ? { ...finding, fix: finding.fix.replace(/ Or run `rigproof .*/, "") } : finding;

/** A change that was made once for each clip or mesh gets one line. */
function repairedLines({ repair }: Report): string[] {
  const changes = repair?.changes ?? [];
  return [...new Set(changes.map(({ kind }) => kind))].map((kind) => {
    const [first, ...others] = changes.filter((change) => change.kind === kind);
    return others.length > 0 ? `${first.message} (And ${others.length} more like it.)` : first.message;
  });
}

export const ship = (request: ShipRequest): Promise<FileOutcome> =>
  withBlender(request.source, request.blender, (blender) => shipIn(blender, request));
