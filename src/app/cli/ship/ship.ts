// From a .blend file to a verified GLB, glTF or FBX: prepare a copy of the scene, export it, repair it, verify it.
import { readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Limits } from "../../../../schemas/limits.js";
import type { Report } from "../../../../schemas/report.js";
import { profileOf } from "../../../../schemas/targets.js";
import type { InputFile } from "../../../assets/document/parts.js";
import { isRefusal } from "../../../core/issues/refusal.js";
import { counted, quoteAll } from "../../../core/issues/wording.js";
import type { Progress } from "../../../core/model/progress.js";
import type { FileOutcome } from "../../operations/operation.js";
import { parseOptions } from "../../operations/options.js";
import { repairOperation } from "../../operations/repair.js";
import { verifyOperation } from "../../operations/verify.js";
import { extractRigsIn, runScript, type Script } from "../blender/extract.js";
import { type Blender, type BlenderSettings, withBlender } from "../blender/run-blender.js";
import type { ShipOptions } from "./options.js";

export interface ShipRequest {
  readonly source: string;
  readonly options: ShipOptions;
  readonly blender: BlenderSettings & { readonly armature?: string };
  readonly limits: Limits;
  readonly progress?: Progress;
}

export interface Shipped extends FileOutcome {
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

class Shipment {
  #rigs: InputFile[] = [];
  readonly #maxInfluences: number;
  readonly #exporterOptions: Record<string, string>;

  constructor(
    private readonly request: ShipRequest,
    private readonly blender: Blender,
  ) {
    const { maxInfluences } = profileOf({ ...request.options, target: request.options.target ?? "gltf" });
    this.#maxInfluences = Math.min(maxInfluences, 32);
    this.#exporterOptions = Object.fromEntries(request.options.exporter?.map((each) => each.split(/=(.*)/s, 2)) ?? []);
  }

  async run(): Promise<Shipped> {
    const { source, options, blender: settings, progress } = this.request;
    const { format, action, deform_only, time_offset } = options;
    progress?.(`Preparing ${basename(source)} in Blender`, 0, 1);
    const script = await jobScript(this.blender, {
      kind: "prepare",
      exporter: format === "fbx" ? "fbx" : "gltf",
      options: this.#exporterOptions,
      armature: settings.armature,
      max_influences: this.#maxInfluences,
      ...{ action, deform_only, time_offset },
    });
    const extraction = { armature: settings.armature, action: action === undefined ? [] : [action] };
    const { rigs, libraries } = await extractRigsIn(source, this.blender, extraction, script);
    this.#rigs = rigs.map((content) => ({ name: basename(source), content }));
    const prepared: Prepared = JSON.parse(await readFile(join(this.blender.folder, "prepared.json"), "utf8"));
    const repaired = await this.#repair(await readFile(join(this.blender.folder, "prepared.glb")));
    const { bytes, report } = format === "fbx" ? await this.#writeFbx(repaired) : repaired;
    const lines = [...preparedLines(prepared), ...repairedLines(repaired.report), `Wrote ${sizeText(bytes.length)}.`];
    return { ...repaired, bytes, report, lines, libraries };
  }

  /** A fault that no repair mends is set aside while the rest is mended, and then fails the verdict. */
  async #repair(content: Uint8Array): Promise<FileOutcome> {
    const { options, limits, progress } = this.request;
    const format = options.format === "gltf" ? "gltf" : "glb";
    const repair = async (more: readonly string[]): Promise<FileOutcome> => {
      const allow = [...(options.allow ?? []), ...more];
      const given = { ...options, format, allow, max_influences: this.#maxInfluences };
      const known = Object.entries(given).filter(([name]) => name in repairOperation.options.shape);
      const parts = { rig: this.#rigs, export: [{ name: "export.glb", content }] };
      const parsed = parseOptions(repairOperation.options, Object.fromEntries(known));
      return (await repairOperation.run(parts, parsed, limits, progress)) as FileOutcome;
    };
    try {
      return await repair([]);
    } catch (error) {
      if (!isRefusal(error) || error.code !== "CANNOT_REPAIR" || error.issues.length === 1) throw error;
      const best = await repair(error.issues.slice(1).map(({ code }) => code));
      return { ...best, report: { ...(await this.#verify(best.bytes, format)), repair: best.report.repair } };
    }
  }

  async #verify(content: Uint8Array, format: string): Promise<Report> {
    const { options, limits, progress } = this.request;
    const { max_error, tolerance, allow, deny, target, max_bones } = options;
    const given = { tolerance: max_error ?? tolerance, allow, deny, target, max_bones };
    const parts = { rig: this.#rigs, export: [{ name: `export.${format}`, content }] };
    return (await verifyOperation.run(parts, parseOptions(verifyOperation.options, given), limits, progress)).report;
  }

  /** Keys are dropped by an estimate, so a file that then misses the bound is written again with all of them. */
  async #writeFbx(repaired: FileOutcome): Promise<{ bytes: Uint8Array; report: Report }> {
    const { source, progress } = this.request;
    const { ok, tolerance, max_error, size, repair } = repaired.report;
    await writeFile(join(this.blender.folder, "repaired.glb"), repaired.bytes);
    const write = async (slack: number): Promise<{ bytes: Uint8Array; report: Report }> => {
      progress?.("Writing the FBX in Blender", 0, 1);
      const script = await jobScript(this.blender, { kind: "fbx", options: this.#exporterOptions, slack, size });
      const bytes = await runScript(source, this.blender, script, "shipped.fbx");
      return { bytes, report: { ...(await this.#verify(bytes, "fbx")), repair } };
    };
    const thinned = await write(Math.max(tolerance - max_error.vertex, tolerance / 20));
    return thinned.report.ok || !ok ? thinned : write(tolerance / 100);
  }
}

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

const sizeText = (bytes: number): string => `${bytes.toLocaleString("en-US")} bytes`;

export const ship = (request: ShipRequest): Promise<Shipped> =>
  withBlender(request.source, request.blender, (blender) => new Shipment(request, blender).run());
