// Inverse kinematics settings, by their names in bpy. What is left out has Blender's default.
import { z } from "zod";
import {
  amount,
  bounded,
  bulgeShape,
  constraintOf,
  flag,
  objectPointerSchema,
  perAxis,
  subtargetSchema,
  targetShape,
} from "./constraints/shapes.js";

const toggle = z.boolean().optional();
const angle = z.number().optional();
const fraction = z.number().min(0).max(1).optional();

export const ikBoneShape = {
  ik_stretch: fraction,
  ...perAxis("lock_ik", toggle),
  ...perAxis("use_ik_limit", toggle),
  ...perAxis("ik_min", angle),
  ...perAxis("ik_max", angle),
  ...perAxis("ik_stiffness", fraction),
};

const onlyItasc = <Schema extends z.ZodType>(schema: Schema): z.ZodOptional<Schema> =>
  schema.optional().describe("Only iTaSC reads it.");

export const ikConstraintSchema = constraintOf("IK", {
  ...targetShape,
  pole_target: objectPointerSchema,
  pole_subtarget: subtargetSchema,
  pole_angle: amount(),
  chain_count: z.int().min(0).max(255).default(0).describe("0 reaches to the root."),
  iterations: z.int().min(0).max(10_000).default(500),
  use_tail: flag(true),
  use_stretch: flag(true),
  use_location: flag(true),
  use_rotation: flag(),
  weight: bounded(1, 0, 1),
  orient_weight: bounded(1, 0, 1),
  ik_type: onlyItasc(z.string()),
  reference_axis: onlyItasc(z.string()),
  limit_mode: onlyItasc(z.string()),
  distance: onlyItasc(z.number()),
  ...perAxis("lock_location", onlyItasc(z.boolean())),
  ...perAxis("lock_rotation", onlyItasc(z.boolean())),
});

export const splineIkSchema = constraintOf("SPLINE_IK", {
  target: objectPointerSchema.describe("An entry of `objects` that has a `curve`."),
  chain_count: z.int().min(1).max(255).default(1),
  joint_bindings: z
    .array(z.number())
    .optional()
    .describe(
      "Where each joint lies along the curve, from the tip (1) to the root (0). Default: by the bones' lengths.",
    ),
  use_even_divisions: flag(),
  use_chain_offset: flag(),
  use_curve_radius: flag(true),
  y_scale_mode: z.enum(["NONE", "FIT_CURVE", "BONE_ORIGINAL"]).default("FIT_CURVE"),
  xz_scale_mode: z.enum(["NONE", "BONE_ORIGINAL", "INVERSE_PRESERVE", "VOLUME_PRESERVE"]).default("NONE"),
  use_original_scale: flag(true),
  ...bulgeShape,
});
