import { type RepairOptions, repairOptionsSchema, repairReplySchema } from "../../../schemas/repair.js";
import { toBase64 } from "../../assets/document/base64.js";
import type { PartSpec } from "../../assets/document/parts.js";
import type { Progress } from "../../core/model/progress.js";
import { summaryLines } from "../../verdict/repair/report.js";
import type { Operation, Outcome } from "./operation.js";
import { loadRigPart, RIG_PART } from "./rig-part.js";

const MEDIA_TYPES = { glb: "model/gltf-binary", gltf: "model/gltf+json" };

const EXPORT_PART: PartSpec = {
  name: "export",
  description: "What was exported from it: a GLB, or a glTF with its buffers and images.",
  holds: "file",
  repeats: true,
  withImages: true,
};

export const repairOperation = {
  name: "repair",
  summary: "Mend the skin and motion of a glTF, and keep everything else in it",
  description:
    "Rewrites wrong tracks and inverse binds, adds missing clips, refits the weights and adds corrective morph targets, " +
    "as far as is needed to match the rig. It then verifies the result.",
  options: repairOptionsSchema,
  parts: [
    { ...RIG_PART, description: "A rig document, or one for each armature of the export.", repeats: true },
    EXPORT_PART,
  ],
  reply: repairReplySchema,
  files: Object.values(MEDIA_TYPES),
  async run(parts, options, limits, progress?: Progress): Promise<Outcome> {
    // Loaded on first use, so that other commands do not wait for the glTF library.
    const { repairFile } = await import("../../verdict/repair/repair.js");
    const rigs = parts.rig?.length
      ? parts.rig.map((file) => loadRigPart({ rig: [file] }, limits))
      : [loadRigPart(parts, limits)];
    const { bytes, report } = await repairFile({ rigs, files: parts.export ?? [], options, limits, progress });
    const lines = report.repair && summaryLines(report.repair);
    const { format } = options;
    if (format === "json")
      return { kind: "value", value: { glb: toBase64(bytes), verification: report }, report, lines };
    return { kind: "file", bytes, mediaType: MEDIA_TYPES[format], extension: format, report, lines };
  },
} satisfies Operation<RepairOptions>;
