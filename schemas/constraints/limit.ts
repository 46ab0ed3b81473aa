import { z } from "zod";
import { amount, commonShape, eulerOrderSchema, flag, pointShape, targetShape } from "./shapes.js";

const rangeShape = {
  min_x: amount(),
  min_y: amount(),
  min_z: amount(),
  max_x: amount(),
  max_y: amount(),
  max_z: amount(),
  use_transform_limit: flag(),
};

const boxShape = {
  use_min_x: flag(),
  use_min_y: flag(),
  use_min_z: flag(),
  use_max_x: flag(),
  use_max_y: flag(),
  use_max_z: flag(),
  ...rangeShape,
};
export type BoxSettings = z.output<z.ZodObject<typeof boxShape>>;

export const limitLocationSchema = z.object({ type: z.literal("LIMIT_LOCATION"), ...commonShape, ...boxShape });
export const limitScaleSchema = z.object({ type: z.literal("LIMIT_SCALE"), ...commonShape, ...boxShape });

export const limitRotationSchema = z.object({
  type: z.literal("LIMIT_ROTATION"),
  ...commonShape,
  use_limit_x: flag(),
  use_limit_y: flag(),
  use_limit_z: flag(),
  ...rangeShape,
  euler_order: eulerOrderSchema,
  use_legacy_behavior: flag(),
});

export const limitDistanceSchema = z.object({
  type: z.literal("LIMIT_DISTANCE"),
  ...commonShape,
  ...pointShape,
  distance: amount(),
  limit_mode: z.enum(["LIMITDIST_INSIDE", "LIMITDIST_OUTSIDE", "LIMITDIST_ONSURFACE"]).default("LIMITDIST_INSIDE"),
  use_transform_limit: flag(),
});

export const maintainVolumeSchema = z.object({
  type: z.literal("MAINTAIN_VOLUME"),
  ...commonShape,
  free_axis: z.enum(["SAMEVOL_X", "SAMEVOL_Y", "SAMEVOL_Z"]).default("SAMEVOL_Y"),
  mode: z.enum(["STRICT", "UNIFORM", "SINGLE_AXIS"]).default("STRICT"),
  volume: z.number().min(0).default(1),
});

export const floorSchema = z.object({
  type: z.literal("FLOOR"),
  ...commonShape,
  ...targetShape,
  floor_location: z
    .enum(["FLOOR_X", "FLOOR_Y", "FLOOR_Z", "FLOOR_NEGATIVE_X", "FLOOR_NEGATIVE_Y", "FLOOR_NEGATIVE_Z"])
    .default("FLOOR_Z"),
  use_rotation: flag(),
  offset: amount(),
});
