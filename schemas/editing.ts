// The options of the operations that change a rig.
import { z } from "zod";
import { axesSchema } from "./document.js";
import {
  actionOption,
  blendShape,
  choiceOption,
  flagOption,
  framesOption,
  listOption,
  numberOption,
  reportShape,
} from "./options.js";
import { stepShape } from "./steps.js";

const flag = (what: string): z.ZodDefault<z.ZodType<boolean>> => flagOption.default(false).describe(what);

export const exportOptionsSchema = z.object({
  format: choiceOption(["glb", "smd", "qc", "json"])
    .default("glb")
    .describe(
      "`qc` is a whole model for Source or GoldSrc, which over HTTP is a zip. `json` is a rig whose motion is clips.",
    ),
  name: z
    .string()
    .min(1)
    .max(200)
    .optional()
    .describe("For a QC, the name of the model and its files. Default: that of the output file, or `model`."),
  action: actionOption.describe("The one action or clip to export. Default: all, or for an SMD, the reference."),
  frames: framesOption,
  ...blendShape,
  time_offset: numberOption(z.number()).optional().describe("Seconds to add to every key's time. Default: 0."),
  deform_only: flag("Leave out the bones that neither deform nor carry an object, and join the rest into one tree."),
  meters_per_unit: numberOption(z.number().positive())
    .optional()
    .describe(
      "The unit of an SMD or QC. Default: 0.0254, an inch, if the rig states its own unit, and else the rig's.",
    ),
  quantize: flag("Store rotations and weights in 16 bits, within `max_error`."),
  ...reportShape,
  ...stepShape("export"),
});
export type ExportOptions = z.output<typeof exportOptionsSchema>;

export const convertOptionsSchema = z.object({
  axes: axesSchema.optional(),
  meters_per_unit: numberOption(z.number().positive()).optional().describe("The new unit: 0.01 for centimetres."),
  ...reportShape,
});
export type ConvertOptions = z.output<typeof convertOptionsSchema>;

export const mergeOptionsSchema = z.object(reportShape);

const names = (what: string): z.ZodOptional<z.ZodType<string[]>> => listOption(z.string()).optional().describe(what);

export const simplifyOptionsSchema = z.object({
  collapse: names("Bones to remove, each with those below it."),
  replace: names("`From:To`: give one bone's weights to another."),
  keep: names("Bones that must stay."),
  ...reportShape,
  ...stepShape("simplify"),
  max_bones: reportShape.max_bones.describe("Remove the bones that move vertices least, down to this many."),
});
export type SimplifyOptions = z.output<typeof simplifyOptionsSchema>;
