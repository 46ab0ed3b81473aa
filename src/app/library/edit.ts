import type { RigReply } from "../../../schemas/replies.js";
import type { Report } from "../../../schemas/report.js";
import { convertOperation, mergeOperation, simplifyOperation } from "../operations/edit.js";
import { exportOperation } from "../operations/export.js";
import type { FileOutcome, Outcome } from "../operations/operation.js";
import { call, type OptionsOf, objectOf, type RigInput, rigParts, type Settings } from "./call.js";

export interface ExportOptions extends OptionsOf<typeof exportOperation> {
  /** The text of the target's import settings for the result, such as Godot's `hero.glb.import`. */
  readonly import_settings?: string | Uint8Array;
}
export type ConvertOptions = OptionsOf<typeof convertOperation>;
export type MergeOptions = OptionsOf<typeof mergeOperation>;
export type SimplifyOptions = OptionsOf<typeof simplifyOperation>;

/** A GLB, an SMD or a QC. */
export interface ExportedFile {
  readonly bytes: Uint8Array;
  /** For a QC, the SMD files to write beside it. */
  readonly companions?: FileOutcome["companions"];
  readonly verification: Report;
}

/**
 * Bakes a rig to a GLB, an SMD or a QC, or with `format: "json"`, to a rig whose motion is clips.
 *
 * @example
 * const { bytes, verification } = exportRig(readFileSync("hero.json"), { max_error: 0.001, flatten: true });
 */
export function exportRig(rig: RigInput, options: ExportOptions & { format: "json" }, settings?: Settings): RigReply;
export function exportRig(
  rig: RigInput,
  options?: ExportOptions & { format?: "glb" | "smd" | "qc" },
  settings?: Settings,
): ExportedFile;
export function exportRig(rig: RigInput, options: ExportOptions, settings?: Settings): RigReply | ExportedFile;
export function exportRig(
  rig: RigInput,
  options: ExportOptions = {},
  settings: Settings = {},
): RigReply | ExportedFile {
  const { import_settings: content, ...others } = objectOf(options, "options");
  const parts = { ...rigParts(rig), import_settings: content ? [{ name: "settings.import", content }] : [] };
  const outcome = call(exportOperation, parts, others, settings) as Exclude<Outcome, { kind: "series" }>;
  if (outcome.kind !== "file") return outcome.value as RigReply;
  const { bytes, companions, report } = outcome;
  return { bytes, ...(companions && { companions }), verification: report };
}

/**
 * The rig in other axes and units.
 *
 * @example
 * const inUnreal = convert(rig, { axes: "unreal", meters_per_unit: 0.01 });
 */
export function convert(rig: RigInput, options: ConvertOptions, settings: Settings = {}): RigReply {
  return call(convertOperation, rigParts(rig), options, settings).value;
}

/**
 * One rig, in which the parts are bound to the first rig's skeleton.
 *
 * @example
 * const dressed = merge(hero, [coat, sword]);
 */
export function merge(
  rig: RigInput,
  parts: RigInput | readonly RigInput[],
  options: MergeOptions = {},
  settings: Settings = {},
): RigReply {
  const part = [parts].flat().map((content: RigInput) => ({ content }));
  return call(mergeOperation, { ...rigParts(rig), part }, options, settings).value;
}

/**
 * The rig with fewer bones or influences, and its motion baked to clips.
 *
 * @example
 * const { verification, ...distant } = simplify(hero, { max_bones: 20, max_influences: 2, keep: ["Hand.R"] });
 */
export function simplify(rig: RigInput, options: SimplifyOptions, settings: Settings = {}): RigReply {
  return call(simplifyOperation, rigParts(rig), options, settings).value;
}
