import { z } from "zod";
import { amount, constraintOf, eulerOrderSchema, flag, perAxis, pointShape, targetShape } from "./shapes.js";

const rangeShape = { ...perAxis("min", amount()), ...perAxis("max", amount()), use_transform_limit: flag() };

const boxShape = { ...perAxis("use_min", flag()), ...perAxis("use_max", flag()), ...rangeShape };
export type BoxSettings = z.output<z.ZodObject<typeof boxShape>>;

export const limitLocationSchema = constraintOf("LIMIT_LOCATION", boxShape);
export const limitScaleSchema = constraintOf("LIMIT_SCALE", boxShape);

export const limitRotationSchema = constraintOf("LIMIT_ROTATION", {
  ...perAxis("use_limit", flag()),
  ...rangeShape,
  euler_order: eulerOrderSchema,
  use_legacy_behavior: flag(),
});

export const limitDistanceSchema = constraintOf("LIMIT_DISTANCE", {
  ...pointShape,
  distance: amount(),
  limit_mode: z.enum(["LIMITDIST_INSIDE", "LIMITDIST_OUTSIDE", "LIMITDIST_ONSURFACE"]).default("LIMITDIST_INSIDE"),
  use_transform_limit: flag(),
});

export const maintainVolumeSchema = constraintOf("MAINTAIN_VOLUME", {
  free_axis: z.enum(["SAMEVOL_X", "SAMEVOL_Y", "SAMEVOL_Z"]).default("SAMEVOL_Y"),
  mode: z.enum(["STRICT", "UNIFORM", "SINGLE_AXIS"]).default("STRICT"),
  volume: z.number().min(0).default(1),
});

export const floorSchema = constraintOf("FLOOR", {
  ...targetShape,
  floor_location: z
    .enum(["FLOOR_X", "FLOOR_Y", "FLOOR_Z", "FLOOR_NEGATIVE_X", "FLOOR_NEGATIVE_Y", "FLOOR_NEGATIVE_Z"])
    .default("FLOOR_Z"),
  use_rotation: flag(),
  offset: amount(),
});
