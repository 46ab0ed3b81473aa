// The options of `export` on the command line, which has Blender, and so more formats than the service.
import { z } from "zod";
import { exportOptionsSchema } from "../../../../schemas/editing.js";
import { choiceOption } from "../../../../schemas/options.js";
import { exportOperation } from "../../operations/export.js";
import type { Operation } from "../../operations/operation.js";
import { isBlend } from "../blender/run-blender.js";
import { UsageError } from "../exit.js";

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
