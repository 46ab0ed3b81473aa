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

const flag = (what: string): z.ZodDefault<z.ZodType<boolean>> => flagOption.default(false).describe(what);

const flatten = flag("Free from its parent any bone that would shear, adding a helper joint if need be.");
const segments = flag("Give a B-Bone a joint at each end of each of its segments.");

export const exportOptionsSchema = z.object({
  format: choiceOption(["glb", "smd", "json"]).default("glb").describe("`json` is a rig whose motion is clips."),
  action: actionOption.describe("The one action or clip to export. Default: all, or for an SMD, the reference."),
  frames: framesOption,
  ...blendShape,
  time_offset: numberOption(z.number()).optional().describe("Seconds to add to every key's time. Default: 0."),
  flatten,
  segments,
  deform_only: flag("Leave out the bones that neither deform nor carry an object."),
  max_error: numberOption(z.number().positive())
    .optional()
    .describe("Drop keys for as long as nothing moves by more than this, in world units. Default: keep every key."),
  quantize: flag("Store rotations and weights in 16 bits, within `max_error`."),
  ...reportShape,
  max_influences: reportShape.max_influences.describe("Keep only this many of each vertex's weights, the heaviest."),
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
  flatten,
  segments,
  ...reportShape,
  target: reportShape.target.describe("An engine whose limits on bones and influences are to be met."),
  max_bones: reportShape.max_bones.describe("Remove the bones that move vertices least, down to this many."),
  max_influences: reportShape.max_influences.describe(
    "Remove the weights that move a vertex least, down to this many.",
  ),
});
export type SimplifyOptions = z.output<typeof simplifyOptionsSchema>;
