import { z } from "zod";
import { bendyBoneShape, bendyShapeShape } from "./bendy.js";
import { constraintSchema } from "./constraints.js";
import { ikBoneShape } from "./ik.js";
import { boneReferenceSchema, channelsShape, matrixSchema } from "./values.js";

export const INHERIT_SCALE_MODES = ["FULL", "FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE", "NONE_LEGACY"] as const;
export type InheritScale = (typeof INHERIT_SCALE_MODES)[number];

const flag = (byDefault: boolean): z.ZodOptional<z.ZodBoolean> =>
  z.boolean().optional().describe(`Default: ${byDefault}.`);
const distance = z.number().min(0).optional();

export const boneSchema = z.object({
  name: z.string(),
  id: z.int().optional(),
  parent: boneReferenceSchema.nullish().describe('A root has `null`, `""`, `-1` or none.'),
  matrix_local: matrixSchema.optional().describe("The rest in armature space. Give this or `rest`."),
  rest: z
    .object({ matrix: matrixSchema.optional(), ...channelsShape })
    .optional()
    .describe("The rest relative to the parent, as a matrix or as channels."),
  length: distance.describe("Needed for tails, attachments, envelopes, B-Bones and IK."),

  matrix_basis: matrixSchema.optional().describe("The pose relative to the rest. It wins over the channels."),
  ...channelsShape,

  use_inherit_rotation: flag(true),
  inherit_scale: z.enum(INHERIT_SCALE_MODES).optional().describe("Default: FULL."),
  use_inherit_scale: z.boolean().optional().describe("What Blender had before `inherit_scale`."),
  use_local_location: flag(true),
  use_connect: flag(false),
  use_deform: flag(true),
  use_relative_parent: flag(false),

  head_radius: distance,
  tail_radius: distance,
  envelope_distance: distance,
  envelope_weight: distance,
  use_envelope_multiply: flag(false),

  ...bendyBoneShape,
  ...ikBoneShape,
  constraints: z.array(constraintSchema).optional(),
  pose: z
    .object({
      matrix: matrixSchema.optional().describe("Pins the bone to this armature-space matrix."),
      ...bendyShapeShape,
    })
    .optional()
    .describe("Pose-bone values whose names clash with the rest bone's."),
});
export type Bone = z.output<typeof boneSchema>;
