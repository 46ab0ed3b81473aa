// B-Bone settings, by their names in bpy. What is left out has Blender's default.
import { z } from "zod";
import { boneReferenceSchema, vector3Schema } from "./values.js";

/** What a rest bone and a pose bone both have. */
export const bendyShapeShape = {
  bbone_curveinx: z.number().optional(),
  bbone_curveinz: z.number().optional(),
  bbone_curveoutx: z.number().optional(),
  bbone_curveoutz: z.number().optional(),
  bbone_rollin: z.number().optional(),
  bbone_rollout: z.number().optional(),
  bbone_easein: z.number().optional(),
  bbone_easeout: z.number().optional(),
  bbone_scalein: vector3Schema.optional(),
  bbone_scaleout: vector3Schema.optional(),
};

const handleType = z.enum(["AUTO", "ABSOLUTE", "RELATIVE", "TANGENT"]).optional();
const axisFlags = z.tuple([z.boolean(), z.boolean(), z.boolean()]).optional();

export const bendyBoneShape = {
  bbone_segments: z.int().min(1).max(32).optional(),
  ...bendyShapeShape,
  bbone_mapping_mode: z.enum(["STRAIGHT", "CURVED"]).optional(),
  bbone_handle_type_start: handleType,
  bbone_handle_type_end: handleType,
  bbone_custom_handle_start: boneReferenceSchema.nullish(),
  bbone_custom_handle_end: boneReferenceSchema.nullish(),
  bbone_handle_use_scale_start: axisFlags,
  bbone_handle_use_scale_end: axisFlags,
  bbone_handle_use_ease_start: z.boolean().optional(),
  bbone_handle_use_ease_end: z.boolean().optional(),
  use_endroll_as_inroll: z.boolean().optional(),
  use_scale_easing: z.boolean().optional(),
};
