import { type ExportOptions, exportOptionsSchema } from "../../../schemas/editing.js";
import type { Limits } from "../../../schemas/limits.js";
import { rigReplySchema } from "../../../schemas/replies.js";
import { profileOf } from "../../../schemas/targets.js";
import { countObjectJoints, deformingBones } from "../../assets/bake/layout.js";
import type { LoadedRig } from "../../assets/document/load.js";
import type { InputFile, PartSpec } from "../../assets/document/parts.js";
import type { Edit } from "../../assets/edit/edit.js";
import { asDrawn } from "../../assets/edit/export/as-drawn.js";
import { exportScene } from "../../assets/edit/export/export-scene.js";
import { modelFileOf } from "../../assets/formats/import-settings.js";
import { statesUnit } from "../../assets/formats/qc/engine-writer.js";
import { modelHitboxes } from "../../assets/formats/qc/model-hitboxes.js";
import { writeQc } from "../../assets/formats/qc/write-qc.js";
import { namesOfDocument, RIG } from "../../assets/formats/rig/format.js";
import { reportSmdOmissions } from "../../assets/formats/smd/write/write-smd.js";
import { WRITERS, writerOf } from "../../assets/formats/table.js";
import { describeFit } from "../../assets/hitboxes/hitboxes.js";
import { refuse } from "../../core/issues/refusal.js";
import { figure } from "../../core/issues/wording.js";
import type { Progress } from "../../core/model/progress.js";
import type { Rig } from "../../core/model/rig.js";
import { tolerancesOf } from "../../runtime/compare/tolerances.js";
import { reportImport } from "../../verdict/checks/importers/report-import.js";
import { buildPairing } from "../../verdict/pairing/pairing.js";
import { frameChoice } from "../../verdict/verify/frames.js";
import { editReport, rigOutcome } from "./edit.js";
import { namesOneMotion, planExport } from "./export-clips.js";
import { type FileOutcome, loadRigPart, type Operation, RIG_PART, ZIP } from "./operation.js";

/** The joints that the model would have with one for each segment of its B-Bones, and an added root. */
function jointsWithSegments(rig: Rig): number {
  const kept = deformingBones(rig);
  const jointsOf = (bone: number): number => (rig.bendyBones.get(bone)?.restToArmature.at.length ?? 0) + 1;
  return kept.reduce((sum, isKept, bone) => sum + isKept * jointsOf(bone), countObjectJoints(rig, kept) + 1);
}

function exportQc(loaded: LoadedRig, given: ExportOptions, limits: Limits, progress?: Progress): FileOutcome {
  const { rig, issues } = loaded;
  const target = given.target ?? "source2013";
  const { compiler, maxBones } = profileOf({ ...given, target });
  if (!compiler) refuse("INVALID_OPTION", `A QC is for Source or GoldSrc, and target is ${target}.`);
  // The compiler drops the bones that nothing uses, and a ragdoll needs the others in one tree.
  const options = {
    ...given,
    target,
    deform_only: true,
    segments: given.segments && jointsWithSegments(rig) <= maxBones,
  };
  if (given.segments && !options.segments && rig.bendyBones.size > 0) {
    const message = `\`segments\` was turned off, since joints for the B-Bones would not fit in ${maxBones} bones.`;
    issues.add("FIELD_IGNORED", message, { severity: "info" });
  }
  const { scene, edit } = exportScene(loaded, planExport(loaded, options, limits), options, limits, progress);
  reportSmdOmissions(rig, scene, issues);

  const model = { source: rig, scene, baked: edit.result, compiler, issues };
  const hitboxes = modelHitboxes(model, edit.moments, progress);
  const { stem, qc, smds } = writeQc(model, hitboxes.boxes, options.name ?? "model", limits);
  if (hitboxes.boxes.length > 0) issues.add("HITBOXES_MEASURED", describeFit(hitboxes));
  else issues.add("NO_HITBOXES", "No bone moves a vertex, so the QC has no hitboxes and no ragdoll.");
  const report = editReport(edit, options, limits);
  const lines = [`Files beside the QC: ${smds.map(({ name }) => name).join(", ")}`];
  const advice =
    given.meters_per_unit !== undefined || statesUnit(rig)
      ? `It was converted to units of ${given.meters_per_unit ?? 0.0254} m, which \`meters_per_unit\` sets.`
      : "The rig states no unit, so its numbers were kept. For a rig in metres, set meters_per_unit=0.0254.";
  lines.push(`The model is ${figure(tolerancesOf(edit.result).size)} units across, and a player is 72 tall. ${advice}`);
  return { kind: "file", bytes: qc, mediaType: "text/plain", extension: "qc", stem, companions: smds, report, lines };
}

/** The command line fills it from the files beside the output. */
export const SETTINGS_PART: PartSpec = {
  name: "import_settings",
  description: "The target's import settings for the result, such as Godot's `hero.glb.import`.",
  holds: "file",
  optional: true,
  repeats: true,
};

/**
 * What the target's importer will do to a GLB of our own writer. The result is paired with the rig as `verify` would
 * pair the file. A blend is no action of the rig, so it stands for itself.
 */
function reportImportOfResult(
  { loaded, result }: Edit,
  given: ExportOptions,
  settings: readonly InputFile[],
  limits: Limits,
): void {
  const { target, action, frames, time_offset, blend, name = "model" } = given;
  const options = {
    target,
    tolerance: given.max_error ?? given.tolerance,
    ...(!blend && { action, frames, time_offset }),
  };
  const read = {
    ...loaded,
    ...namesOfDocument(result.document),
    rig: result,
    format: RIG,
    sources: [],
    file: `${name}.glb`,
  };
  const rig = blend ? result : loaded.rig;
  const files = { ...read, modelFiles: [modelFileOf(read, settings)] };
  reportImport(buildPairing({ ...frameChoice(rig, options, limits), rig, files, options }), options, loaded.issues);
}

export const exportOperation = {
  name: "export",
  summary: "Bake a rig to GLB, SMD, a QC model or clips, within a stated error",
  description:
    "Bakes flags, constraints and IK into plain parent-relative keys, plays the result, and reports how far it is from the rig.",
  options: exportOptionsSchema,
  parts: [RIG_PART, SETTINGS_PART],
  reply: rigReplySchema,
  files: [...Object.values(WRITERS).map(({ mediaType }) => mediaType), ZIP],
  run(parts, options, limits, progress?: Progress) {
    const loaded = asDrawn(loadRigPart(parts, limits), limits);
    if (options.meters_per_unit !== undefined && writerOf(options)?.extension !== "smd") {
      refuse("INVALID_OPTION", `meters_per_unit is for an SMD or a QC, and the format is ${options.format}.`);
    }
    if (options.format === "qc") return exportQc(loaded, options, limits, progress);
    const { scene, edit } = exportScene(loaded, planExport(loaded, options, limits), options, limits, progress);
    const writer = writerOf(options);
    if (!writer) return rigOutcome(edit, options, limits);
    writer.reportOmissions?.(loaded.rig, scene, loaded.issues);
    const bytes = writer.write(scene, namesOneMotion(options) ? scene.clips[0] : undefined, loaded.issues, limits);
    const { mediaType, extension } = writer;
    if (extension === "glb" && options.target)
      reportImportOfResult(edit, options, parts[SETTINGS_PART.name] ?? [], limits);
    return { kind: "file", bytes, mediaType, extension, report: editReport(edit, options, limits) };
  },
} satisfies Operation<ExportOptions>;
