import { z } from "zod";
import { EULER_ORDERS } from "../../src/core/math/euler.js";
import { amount, constraintOf, eulerOrderSchema, flag, perAxis, targetShape } from "./shapes.js";

const kindSchema = z.enum(["LOCATION", "ROTATION", "SCALE"]).default("LOCATION");
const axisSchema = z.enum(["X", "Y", "Z"]);

export const transformationSchema = constraintOf("TRANSFORM", {
  ...targetShape,
  map_from: kindSchema,
  map_to: kindSchema,
  map_to_x_from: axisSchema.default("X"),
  map_to_y_from: axisSchema.default("Y"),
  map_to_z_from: axisSchema.default("Z"),
  use_motion_extrapolate: flag(),
  from_rotation_mode: z
    .enum(["AUTO", ...EULER_ORDERS, "QUATERNION", "SWING_TWIST_X", "SWING_TWIST_Y", "SWING_TWIST_Z"])
    .default("AUTO"),
  to_euler_order: eulerOrderSchema,
  mix_mode: z.enum(["REPLACE", "ADD"]).default("ADD"),
  mix_mode_rot: z.enum(["REPLACE", "ADD", "BEFORE", "AFTER"]).default("ADD"),
  mix_mode_scale: z.enum(["REPLACE", "MULTIPLY"]).default("REPLACE"),
  ...perAxis("from_min", amount()),
  ...perAxis("from_max", amount()),
  ...perAxis("to_min", amount()),
  ...perAxis("to_max", amount()),
  ...perAxis("from_min", amount(), "_rot"),
  ...perAxis("from_max", amount(), "_rot"),
  ...perAxis("to_min", amount(), "_rot"),
  ...perAxis("to_max", amount(), "_rot"),
  ...perAxis("from_min", amount(1), "_scale"),
  ...perAxis("from_max", amount(1), "_scale"),
  ...perAxis("to_min", amount(1), "_scale"),
  ...perAxis("to_max", amount(1), "_scale"),
});
