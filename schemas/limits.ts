import { z } from "zod";

const MiB = 2 ** 20;
const limit = (byDefault: number, what: string): z.ZodDefault<z.ZodNumber> =>
  z.number().positive().default(byDefault).describe(what);

export const limitsSchema = z.object({
  body_bytes: limit(128 * MiB, "Bytes in a body, also after inflating."),
  nesting: limit(64, "Depth of arrays and objects."),
  containers: limit(8_000_000, "Arrays and objects in a body, counted before parsing."),
  bones: limit(65_535, "Bones in a rig."),
  vertices: limit(2_000_000, "Vertices in a rig."),
  frames: limit(100_000, "Frames in a request."),
  work: limit(2_000_000_000, "Frames × (bones + vertices)."),
  reply_bytes: limit(256 * MiB, "Bytes in a reply that is not streamed."),
});
export type Limits = z.output<typeof limitsSchema>;

export const DEFAULT_LIMITS: Limits = limitsSchema.parse({});
