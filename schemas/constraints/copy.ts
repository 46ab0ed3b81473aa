import { z } from "zod";
import { amount, constraintOf, eulerOrderSchema, flag, pointShape, targetShape } from "./shapes.js";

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

export const copyLocationSchema = constraintOf("COPY_LOCATION", {
  ...pointShape,
  ...axesShape,
  ...invertShape,
  use_offset: flag(),
});

export const copyRotationSchema = constraintOf("COPY_ROTATION", {
  ...targetShape,
  ...axesShape,
  ...invertShape,
  euler_order: eulerOrderSchema,
  mix_mode: z.enum(["REPLACE", "ADD", "BEFORE", "AFTER", "OFFSET"]).optional().describe("Default: REPLACE."),
  use_offset: flag().describe("What Blender had before `mix_mode`. Without one, it means OFFSET."),
});

export const copyScaleSchema = constraintOf("COPY_SCALE", {
  ...targetShape,
  ...axesShape,
  power: amount(1),
  use_make_uniform: flag(),
  use_offset: flag(),
  use_add: flag(),
});

export const copyTransformsSchema = constraintOf("COPY_TRANSFORMS", {
  ...pointShape,
  remove_target_shear: flag(),
  mix_mode: mixModeSchema.default("REPLACE"),
});
