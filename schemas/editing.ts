// The options of the operations that change a rig.
import { z } from "zod";
import { axesSchema } from "./document.js";
import {
  actionOption,
  blendShape,
  choiceOption,
  flagOption,
  framesOption,
  lengthOption,
  listOption,
  numberOption,
  reportShape,
} from "./options.js";

const flag = (what: string, byDefault = false): z.ZodDefault<z.ZodType<boolean>> =>
  flagOption.default(byDefault).describe(what);

const FLATTEN = "Give any bone that would shear another parent, and a helper joint if it needs one.";
const SEGMENTS = "Give a B-Bone that bends a joint at each end of each of its segments.";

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
  flatten: flag(FLATTEN, true),
  segments: flag(SEGMENTS, true),
  max_morphs: numberOption(z.int().min(0).max(256))
    .default(32)
    .describe(
      "The most corrective morph targets that a mesh may get, where its skin alone is too far off. 0 adds none.",
    ),
  deform_only: flag("Leave out the bones that neither deform nor carry an object, and join the rest into one tree."),
  max_error: lengthOption(z.number().positive())
    .optional()
    .describe(
      "How far the file may be from the rig, such as `1mm`. Keys are dropped within it. Default: the tolerance, with every key.",
    ),
  quantize: flag("Store rotations and weights in 16 bits, within `max_error`."),
  ...reportShape,
  max_influences: reportShape.max_influences.describe(
    "Fit each vertex with at most this many weights. Default: the target's limit, or all.",
  ),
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
  flatten: flag(FLATTEN),
  segments: flag(SEGMENTS),
  ...reportShape,
  target: reportShape.target.describe("An engine whose limits on bones and influences are to be met."),
  max_bones: reportShape.max_bones.describe("Remove the bones that move vertices least, down to this many."),
  max_influences: reportShape.max_influences.describe(
    "Remove the weights that move a vertex least, down to this many.",
  ),
});
export type SimplifyOptions = z.output<typeof simplifyOptionsSchema>;
