// The options and the reply of `repair`.
import { z } from "zod";
import { choiceOption, exportCheckShape, flagOption, lengthOption, numberOption, reportShape } from "./options.js";
import { reportSchema } from "./report.js";

const { clip: _clip, ...pairingShape } = exportCheckShape;
const { tolerance, allow, deny, strict } = reportShape;

export const repairOptionsSchema = z.object({
  format: choiceOption(["glb", "gltf", "json"])
    .default("glb")
    .describe("`gltf` has its buffers within it. `json` gives the GLB in base64, with the whole report."),
  max_error: lengthOption(z.number().positive())
    .optional()
    .describe("The distance, such as `1mm`, that the result stays within on every frame. Default: `tolerance`."),
  max_influences: numberOption(z.int().min(1).max(32)).default(4).describe("The most joints that may move one vertex."),
  max_morphs: numberOption(z.int().min(0).max(256))
    .default(32)
    .describe("The most corrective morph targets that one mesh may get."),
  flatten: flagOption
    .default(false)
    .describe("Put two helper nodes above each joint that shears, so that it is exact."),
  segments: flagOption.default(false).describe("Add a joint at each end of each segment of a B-Bone."),
  ...pairingShape,
  tolerance,
  allow,
  deny,
  strict,
});
export type RepairOptions = z.output<typeof repairOptionsSchema>;

export const repairReplySchema = z.object({
  glb: z.string().meta({ contentEncoding: "base64", description: "The repaired file." }),
  verification: reportSchema,
});
