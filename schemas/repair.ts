// The options and the reply of `repair`.
import { z } from "zod";
import { choiceOption, exportCheckShape, reportShape } from "./options.js";
import { reportSchema } from "./report.js";
import { stepShape } from "./steps.js";

const { clip: _clip, ...pairingShape } = exportCheckShape;
const { tolerance, allow, deny, strict } = reportShape;

export const repairOptionsSchema = z.object({
  format: choiceOption(["glb", "gltf", "json"])
    .default("glb")
    .describe("`gltf` has its buffers within it. `json` gives the GLB in base64, with the whole report."),
  name: z
    .string()
    .min(1)
    .max(200)
    .optional()
    .describe("The repaired model's name, which its animation files take too. Default: that of the output file."),
  ...stepShape("repair"),
  ...pairingShape,
  tolerance,
  allow,
  deny,
  strict,
});
export type RepairOptions = z.output<typeof repairOptionsSchema>;

export const repairReplySchema = z.object({
  glb: z.string().meta({ contentEncoding: "base64", description: "The repaired file." }),
  companions: z
    .array(z.object({ name: z.string(), glb: z.string().meta({ contentEncoding: "base64" }) }))
    .optional()
    .describe("The repaired animation files, if any were sent."),
  verification: reportSchema,
});
