// A curve object, as far as Spline IK reads it. Fields have their names in bpy.
import { z } from "zod";
import { bounded, flag, objectPointerSchema, subtargetSchema } from "./constraints/shapes.js";
import { matrixSchema, vector3Schema } from "./values.js";

const radius = z.number().min(0).default(1);
const handleType = z
  .enum(["FREE", "ALIGNED", "VECTOR", "AUTO"])
  .optional()
  .describe("Default: FREE. A handle that is not given is AUTO, unless this says VECTOR.");

const bezierPointSchema = z.object({
  co: vector3Schema,
  handle_left: vector3Schema.optional(),
  handle_right: vector3Schema.optional(),
  handle_left_type: handleType,
  handle_right_type: handleType,
  radius,
});
export type BezierPoint = z.output<typeof bezierPointSchema>;

const pointSchema = z.object({
  co: z.array(z.number()).min(3).max(4).describe("x, y, z, and a NURBS weight (default 1)."),
  radius,
});

const splineSchema = z.object({
  type: z.enum(["BEZIER", "POLY", "NURBS"]),
  bezier_points: z.array(bezierPointSchema).default([]).describe("For BEZIER."),
  points: z.array(pointSchema).default([]).describe("For POLY and NURBS."),
  use_cyclic_u: flag(),
  resolution_u: z.int().min(1).max(1024).default(12),
  radius_interpolation: z.enum(["LINEAR", "CARDINAL", "BSPLINE", "EASE"]).default("LINEAR"),
  order_u: z.int().min(2).max(64).default(4),
  use_endpoint_u: flag(),
  use_bezier_u: flag(),
});
export type SplineEntry = z.output<typeof splineSchema>;

const hookSchema = z.object({
  name: z.string().optional(),
  object: objectPointerSchema,
  subtarget: subtargetSchema,
  vertex_indices: z.array(z.int().min(0)).describe("A Bezier point counts as three: left handle, point, right handle."),
  matrix_inverse: matrixSchema.optional().describe("From the curve's space to the hook's. Default: the identity."),
  strength: bounded(1, 0, 1),
  falloff_type: z
    .enum(["NONE", "SMOOTH", "SPHERE", "ROOT", "INVERSE_SQUARE", "SHARP", "LINEAR", "CONSTANT"])
    .default("SMOOTH"),
  falloff_radius: z.number().min(0).default(0),
  use_falloff_uniform: flag(),
  center: vector3Schema.default([0, 0, 0]),
});
export type HookSettings = z.output<typeof hookSchema>;

export const curveSchema = z.object({
  splines: z.array(splineSchema).describe("Spline IK follows the first."),
  hooks: z.array(hookSchema).default([]).describe("The Hook modifiers, in their order."),
});
export type DocumentCurve = z.output<typeof curveSchema>;
