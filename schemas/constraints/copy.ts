import { z } from "zod";
import { amount, commonShape, eulerOrderSchema, flag, pointShape, targetShape } from "./shapes.js";

const axesShape = { use_x: flag(true), use_y: flag(true), use_z: flag(true) };
const invertShape = { invert_x: flag(), invert_y: flag(), invert_z: flag() };

export const mixModeSchema = z.enum([
  "REPLACE",
  "BEFORE_FULL",
  "BEFORE",
  "BEFORE_SPLIT",
  "AFTER_FULL",
  "AFTER",
  "AFTER_SPLIT",
]);
export type MixMode = z.output<typeof mixModeSchema>;

export const copyLocationSchema = z.object({
  type: z.literal("COPY_LOCATION"),
  ...commonShape,
  ...pointShape,
  ...axesShape,
  ...invertShape,
  use_offset: flag(),
});

export const copyRotationSchema = z.object({
  type: z.literal("COPY_ROTATION"),
  ...commonShape,
  ...targetShape,
  ...axesShape,
  ...invertShape,
  euler_order: eulerOrderSchema,
  mix_mode: z.enum(["REPLACE", "ADD", "BEFORE", "AFTER", "OFFSET"]).optional().describe("Default: REPLACE."),
  use_offset: flag().describe("What Blender had before `mix_mode`. Without one, it means OFFSET."),
});

export const copyScaleSchema = z.object({
  type: z.literal("COPY_SCALE"),
  ...commonShape,
  ...targetShape,
  ...axesShape,
  power: amount(1),
  use_make_uniform: flag(),
  use_offset: flag(),
  use_add: flag(),
});

export const copyTransformsSchema = z.object({
  type: z.literal("COPY_TRANSFORMS"),
  ...commonShape,
  ...pointShape,
  remove_target_shear: flag(),
  mix_mode: mixModeSchema.default("REPLACE"),
});
