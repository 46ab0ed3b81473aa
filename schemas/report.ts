import { z } from "zod";
import { GRADES, SEVERITIES } from "../src/core/issues/code-entry.js";
import type { Code } from "../src/core/issues/codes.js";
import type { Issue } from "../src/core/issues/issue-list.js";
import { UNIT_SYSTEMS } from "../src/core/issues/lengths.js";
import { repairSummarySchema } from "./repair-report.js";

const count = z.int().min(0);

const issueSchema = z.object({
  // Not an enum on the wire: a later release may add codes.
  code: z.string() as z.ZodType<Code, string>,
  severity: z.enum(SEVERITIES),
  message: z.string(),
  fix: z.string().optional().describe("What to do about it. Every error of a report has one."),
  causes: z.array(z.string()).optional().describe("The codes of the causes that together explain all of it."),
  pointer: z.string().optional().describe("A JSON pointer into the document, as it was spelled."),
  file: z.string().optional().describe("The part or file, where a request has several."),
  line: count.optional(),
  armature: z.string().optional().describe("Which armature, where several were checked."),
  bone: z.string().optional(),
  bones: z.array(z.string()).optional().describe("The first 100 at most."),
  object: z.string().optional(),
  mesh: z.string().optional(),
  shape_key: z.string().optional(),
  vertex: count.optional(),
  vertices: z.array(count).optional().describe("The first 100 at most."),
  action: z.string().optional(),
  frame: z.number().optional(),
  error: z.number().optional().describe("A distance in world units."),
  tolerance: z.number().optional(),
  count: count.optional().describe("How many findings this issue stands for."),
  allow: z.string().optional().describe("The narrowest entry of `allow` that accepts this error, or the one that did."),
}) satisfies z.ZodType<Issue>;

const causeSchema = z.object({
  code: z.string(),
  message: z.string(),
  fix: z.string(),
  residual: z
    .number()
    .describe("The distance, in world units, that is left when this mistake and those `with` it are made on purpose."),
  error: z.number().optional().describe("This cause's own share of the error, at its worst place, in world units."),
  // The cause's own worst place.
  ...issueSchema.pick({ armature: true, action: true, frame: true, mesh: true, vertex: true, bone: true }).shape,
  allow: z.string().optional().describe("The narrowest entry of `allow` that accepts this cause, or the one that did."),
  with: z.array(z.string()).optional().describe("The other causes that were made together with this one."),
  details: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string()), z.array(z.number())]))
    .optional()
    .describe("The particulars, such as `axes`, `factor`, `frames` or `bones`. A list has its first 100 at most."),
});
export type Cause = z.output<typeof causeSchema>;

const maxErrorSchema = z
  .object({ position: z.number(), rotation: z.number(), scale: z.number(), vertex: z.number() })
  .describe("`position` and `vertex` in world units, `rotation` in radians, `scale` as a fraction.");

const actionSummarySchema = z.object({
  name: z.string(),
  armature: issueSchema.shape.armature,
  clip: z.string().optional().describe("Its partner in the export."),
  matches: z.boolean().describe("True if every compared frame is within the tolerance, whatever is allowed."),
  error: z.number().describe("The largest distance that the tolerance judged."),
  worst_frame: z.number(),
  max_error: maxErrorSchema,
  frames: z.array(z.number()),
  errors: z.array(z.number()).describe("The largest distance at each of `frames`."),
});
export type ActionSummary = z.output<typeof actionSummarySchema>;

export const float32sSchema = z
  .custom<Float32Array>(
    (value) => value instanceof Float32Array || (Array.isArray(value) && value.every(Number.isFinite)),
  )
  .meta({ type: "array", items: { type: "number" }, description: "Flat. In CBOR, a float32 typed array (tag 85)." });

const comparedPoseSchema = z.object({
  armature: issueSchema.shape.armature,
  action: z.string().optional(),
  frame: z.number().optional(),
  meshes: z.array(
    z.object({
      name: z.string(),
      vertex_errors: float32sSchema
        .optional()
        .describe("For each of the rig's vertices, the distance to what it was compared with; -1 if with nothing."),
      compared_positions: float32sSchema
        .optional()
        .describe("For each of the rig's vertices, what it was compared with, in the rig's world; else itself."),
    }),
  ),
});

const share = z.object({ total: count, compared: count });
const coverageSchema = z
  .object({ meshes: share, faces: share.describe("Counted in triangles."), shape_keys: share, actions: share })
  .describe(
    "From `verify` with an export: how much the source has, and how much was compared. Every gap has an issue.",
  );
export type Coverage = z.output<typeof coverageSchema>;

export const reportSchema = z.object({
  ok: z.boolean().describe("True if no issue is an error."),
  grade: z
    .enum(GRADES)
    .describe("Within the tolerance, 0.3% of `size` or 3% of it, or else broken, as when a part is missing."),
  size: z.number().describe("The diagonal of the rig at rest, in world units."),
  unit: z.object({ meters: z.number(), system: z.enum(UNIT_SYSTEMS) }).describe("What one world unit is in the scene."),
  tolerance: z.number(),
  compared: z.object({ poses: count, bones: count, objects: count, vertices: count }),
  coverage: coverageSchema.optional(),
  max_error: maxErrorSchema,
  unexplained: z.number().describe("The largest error that is left once every cause is accounted for."),
  issues: z.array(issueSchema),
  causes: z.array(causeSchema).describe("Known mistakes that reproduce the wrong values, best first."),
  truncated: z.boolean().describe("True if some issues were only counted."),
  actions: z.array(actionSummarySchema).optional().describe("From `verify`: each action that was compared."),
  poses: z.array(comparedPoseSchema).optional().describe("From `verify` with `outputs`: each pose that was compared."),
  repair: repairSummarySchema.optional().describe("From `repair`: what was changed."),
});
export type Report = z.output<typeof reportSchema>;

/** RFC 9457. Under `strict`, the rest of the report stands beside `issues`. */
export const problemSchema = reportSchema.partial().extend({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  issues: z.array(issueSchema),
});
export type Problem = z.output<typeof problemSchema>;
