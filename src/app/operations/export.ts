import { type ExportOptions, exportOptionsSchema } from "../../../schemas/editing.js";
import { rigReplySchema } from "../../../schemas/replies.js";
import { asDrawn } from "../../assets/edit/export/as-drawn.js";
import { exportScene } from "../../assets/edit/export/export-scene.js";
import { WRITERS, writerOf } from "../../assets/formats/table.js";
import { refuse } from "../../core/issues/refusal.js";
import type { Progress } from "../../core/model/progress.js";
import { editReport, rigOutcome } from "./edit-report.js";
import { namesOneMotion, planExport } from "./export-clips.js";
import { reportImportOfResult, SETTINGS_PART } from "./export-import.js";
import { exportQc } from "./export-qc.js";
import { type Operation, ZIP } from "./operation.js";
import { loadRigPart, RIG_PART } from "./rig-part.js";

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
