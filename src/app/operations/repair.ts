import { type RepairOptions, repairOptionsSchema, repairReplySchema } from "../../../schemas/repair.js";
import { toBase64 } from "../../assets/document/base64.js";
import type { PartSpec } from "../../assets/document/parts.js";
import { baseName } from "../../assets/formats/source-file.js";
import { uniqueNames } from "../../assets/formats/unique-names.js";
import type { Progress } from "../../core/model/progress.js";
import { summaryLines } from "../../verdict/repair/report.js";
import { loadRigs, type Operation, type Outcome, RIGS_PART, ZIP } from "./operation.js";

const MEDIA_TYPES = { glb: "model/gltf-binary", gltf: "model/gltf+json" };

const EXPORT_PART: PartSpec = {
  name: "export",
  description: "What was exported from it: a GLB, or a glTF with its buffers and images, and any files of animations.",
  holds: "file",
  repeats: true,
  withImages: true,
};

/** Under a new name for `hero.glb`, `hero_walk.glb` and `walk.glb` both become `NAME_walk.glb`. */
function stemsOf(files: readonly { name: string | undefined }[], name: string | undefined): string[] {
  const [own, ...others] = files.map((file, at) =>
    baseName(file.name ?? (at ? `animation${at}` : "model")).replace(/\.\w+(\.gz)?$/, ""),
  );
  const stem = baseName(name ?? own);
  const renamed = (other: string): string =>
    stem === own ? other : stem + (other.startsWith(own) ? other.slice(own.length) : `_${other}`);
  return uniqueNames([stem, ...others.map(renamed)], "file");
}

export const repairOperation = {
  name: "repair",
  summary: "Mend the skin and motion of a glTF, and keep everything else in it",
  description:
    "Rewrites wrong tracks and inverse binds, adds missing clips, refits the weights and adds corrective morph targets, " +
    "as far as is needed to match the rig. It then verifies the result.",
  options: repairOptionsSchema,
  parts: [RIGS_PART, EXPORT_PART],
  reply: repairReplySchema,
  files: [...Object.values(MEDIA_TYPES), ZIP],
  async run(parts, options, limits, progress?: Progress): Promise<Outcome> {
    // Loaded on first use, so that other commands do not wait for the glTF library.
    const { repairFiles } = await import("../../verdict/repair/repair.js");
    const rigs = loadRigs(parts, limits);
    const source = parts.rig?.[0]?.name;
    const { files, report } = await repairFiles({ rigs, source, files: parts.export ?? [], options, limits, progress });
    const [{ content: bytes }, ...others] = files;
    const { format } = options;
    const [stem, ...stems] = stemsOf(files, options.name);
    const extension = format === "gltf" ? "gltf" : "glb";
    const companions =
      others.length > 0
        ? others.map(({ content }, at) => ({ name: `${stems[at]}.${extension}`, bytes: content }))
        : undefined;
    const lines = [
      ...summaryLines(report),
      ...(companions ? [`Files beside it: ${companions.map(({ name }) => name).join(", ")}`] : []),
    ];
    if (format !== "json")
      return { kind: "file", bytes, mediaType: MEDIA_TYPES[format], extension, stem, companions, report, lines };
    const encoded = companions?.map(({ name, bytes }) => ({ name, glb: toBase64(bytes) }));
    return { kind: "value", value: { glb: toBase64(bytes), companions: encoded, verification: report }, report, lines };
  },
} satisfies Operation<RepairOptions>;
