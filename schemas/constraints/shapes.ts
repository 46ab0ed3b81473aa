// What the constraint types share. Settings have their names in bpy, and Blender's defaults.
import { z } from "zod";
import { EULER_ORDERS } from "../../src/core/math/euler.js";
import { boneReferenceSchema } from "../values.js";

export const flag = (byDefault = false): z.ZodDefault<z.ZodBoolean> => z.boolean().default(byDefault);
export const amount = (byDefault = 0): z.ZodDefault<z.ZodNumber> => z.number().default(byDefault);
export const bounded = (byDefault: number, min: number, max: number): z.ZodDefault<z.ZodNumber> =>
  z.number().min(min).max(max).default(byDefault);

/** A setting for each axis: `min_x`, `min_y` and `min_z` from `min`, or with a suffix, `min_x_rot` and so on. */
export function perAxis<Stem extends string, Field, Suffix extends string = "">(
  stem: Stem,
  field: Field,
  suffix?: Suffix,
) {
  const fields = [..."xyz"].map((axis) => [`${stem}_${axis}${suffix ?? ""}`, field]);
  return Object.fromEntries(fields) as Record<`${Stem}_${"x" | "y" | "z"}${NoInfer<Suffix>}`, Field>;
}

const OWNER_SPACES = ["WORLD", "CUSTOM", "POSE", "LOCAL_WITH_PARENT", "LOCAL"] as const;
const TARGET_SPACES = [...OWNER_SPACES, "LOCAL_OWNER_ORIENT"] as const;
export type ConstraintSpace = (typeof TARGET_SPACES)[number];

export const ownerSpaceSchema = z.enum(OWNER_SPACES);
export const eulerOrderSchema = z.enum(["AUTO", ...EULER_ORDERS]).default("AUTO");

export const objectPointerSchema = z
  .string()
  .nullish()
  .describe("An object's name. `null` is Blender's empty field; left out beside a bone, it is the armature.");
export const subtargetSchema = boneReferenceSchema.nullish();

/** What even a constraint that is not modelled has. */
export const switchShape = {
  name: z.string().optional(),
  mute: flag(),
  enabled: flag(true),
  influence: bounded(1, 0, 1),
};

const commonShape = {
  ...switchShape,
  owner_space: ownerSpaceSchema.default("WORLD"),
  target_space: z.enum(TARGET_SPACES).default("WORLD"),
  space_object: objectPointerSchema,
  space_subtarget: subtargetSchema,
};
export type CommonSettings = z.output<z.ZodObject<typeof commonShape>>;

/** The schema of a type that is modelled, with its own settings after those that all have. */
export const constraintOf = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...commonShape }).extend(shape);

export const targetShape = { target: objectPointerSchema, subtarget: subtargetSchema };

/** For the types that can aim anywhere along a bone. */
export const pointShape = { ...targetShape, head_tail: bounded(0, 0, 1), use_bbone_shape: flag() };

/** How Stretch To and Spline IK keep a volume. */
export const bulgeShape = {
  bulge: bounded(1, 0, 100),
  use_bulge_min: flag(),
  use_bulge_max: flag(),
  // Files from before these settings existed hold zeros, outside the range that bpy declares.
  bulge_min: bounded(1, 0, 1),
  bulge_max: bounded(1, 0, 100),
  bulge_smooth: bounded(0, 0, 1),
};
export type BulgeSettings = z.output<z.ZodObject<typeof bulgeShape>>;
