// What `repair` adds to a report.
import { z } from "zod";

const changeSchema = z.object({
  kind: z.enum([
    "timing",
    "positions",
    "inverse_binds",
    "skin",
    "segments",
    "node",
    "helpers",
    "clip",
    "tracks",
    "morph_weights",
    "weights",
    "correctives",
    "decompressed",
  ]),
  message: z.string(),
  action: z.string().optional(),
  meshes: z.array(z.string()).optional(),
  nodes: z.array(z.string()).optional().describe("The first 100 at most."),
  error_before: z.number().optional().describe("The largest distance in what was changed, in world units."),
  error_after: z.number().optional(),
  bytes: z.int().describe("What the change adds to the file. Negative if it saves some."),
  error_by_morphs: z
    .array(z.object({ morphs: z.int(), error: z.number() }))
    .optional()
    .describe("For correctives: the error that would be left with fewer of them."),
});
export type Change = z.output<typeof changeSchema>;

export const repairSummarySchema = z.object({
  changes: z.array(changeSchema).describe("In the order in which they were made. Empty if the file was right."),
  error_before: z
    .number()
    .describe("The largest distance from the rig, in world units, in the clips that the file had."),
  error_after: z.number().describe("The same for the repaired file, found by reading and playing it."),
  bytes_before: z.int(),
  bytes_after: z.int(),
});
export type RepairSummary = z.output<typeof repairSummarySchema>;
