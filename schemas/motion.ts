import { z } from "zod";
import { boneReferenceSchema, floatsSchema, spelled, vector2Schema } from "./values.js";

const EASED = ["SINE", "QUAD", "CUBIC", "QUART", "QUINT", "EXPO", "CIRC", "BACK", "BOUNCE", "ELASTIC"] as const;
export type EasedInterpolation = (typeof EASED)[number];

const keyframeSchema = z.object({
  co: vector2Schema.describe("Frame and value."),
  interpolation: z
    .enum(["CONSTANT", "LINEAR", "BEZIER", ...EASED])
    .optional()
    .describe("From this key to the next. Default: BEZIER."),
  handle_left: vector2Schema.optional().describe("Default: Blender's Auto Clamped handle."),
  handle_right: vector2Schema.optional(),
  easing: z.enum(["AUTO", "EASE_IN", "EASE_OUT", "EASE_IN_OUT"]).optional(),
  back: z.number().optional(),
  amplitude: z.number().optional(),
  period: z.number().optional(),
});
export type Keyframe = z.output<typeof keyframeSchema>;

const cycleMode = z.enum(["NONE", "REPEAT", "REPEAT_OFFSET", "MIRROR"]).default("REPEAT");
const cycleCount = z.int().min(0).default(0).describe("0 repeats for ever.");

const cyclesSchema = z.object({
  type: z.literal("CYCLES"),
  name: z.string().optional(),
  mute: z.boolean().default(false),
  mode_before: cycleMode,
  mode_after: cycleMode,
  cycles_before: cycleCount,
  cycles_after: cycleCount,
  use_restricted_range: z.boolean().default(false),
  frame_start: z.number().default(0),
  frame_end: z.number().default(0),
  blend_in: z.number().default(0),
  blend_out: z.number().default(0),
  use_influence: z.boolean().default(false),
  influence: z.number().default(1),
});
export type Cycles = z.output<typeof cyclesSchema>;

const otherModifierSchema = z.looseObject({
  type: z.string().refine((type) => type !== "CYCLES"),
  mute: z.boolean().optional(),
});

const fcurveSchema = z.object({
  object: z.string().optional().describe("Default: the armature."),
  data_path: z.string().describe('Blender\'s own, such as `pose.bones["Arm"].scale`.'),
  array_index: z.int().min(0).optional(),
  extrapolation: z.enum(["CONSTANT", "LINEAR"]).optional(),
  mute: z.boolean().optional(),
  modifiers: z.array(z.union([cyclesSchema, otherModifierSchema])).optional(),
  keyframe_points: z.array(keyframeSchema),
  baked: z
    .enum(["KEYS", "DRIVER", "TRANSFORM"])
    .optional()
    .describe(
      "Set on a curve that was sampled: from the action's own KEYS for this channel, from a DRIVER, or from the " +
        "TRANSFORM that constraints, parents or deltas give an object or bone.",
    ),
});
export type FCurve = z.output<typeof fcurveSchema>;

const actionOwnerSchema = z.object({
  object: z.string().describe("The armature, a mesh or an object."),
  shape_keys: z.boolean().optional().describe("Whether the mesh's shape keys play the action, and not the object."),
  active: z.boolean().optional().describe("Whether it is this owner's active action."),
  nla_tracks: z.array(z.string()).optional().describe("This owner's NLA tracks that hold it, muted or not."),
  slot: z.string().optional().describe("The identifier of the slot that it plays, from Blender 4.4."),
  no_slot: z.boolean().optional().describe("Whether it is assigned to this owner with no slot, and so plays nothing."),
});

export const actionSchema = z.object({
  name: z.string(),
  fcurves: z.array(spelled(fcurveSchema, "fcurve")),
  kind: z
    .enum(["ACTION", "BORROWED", "CONSTRAINT", "POSES", "SCENE", "NLA"])
    .optional()
    .describe(
      "ACTION: one of the rig's own actions. BORROWED: it fits, but only another armature uses it. CONSTRAINT: only " +
        "Action constraints use it. POSES: an unused pose asset or pose library. SCENE: the active actions together. " +
        "NLA: the same with the NLA strips, or one NLA track alone.",
    ),
  fcurves_from_rest: z
    .array(fcurveSchema)
    .optional()
    .describe("Baked curves that differ when the bones and shape keys that only other actions key are at rest."),
  owners: z.array(actionOwnerSchema).optional().describe("What plays it in Blender."),
  broken_paths: z.array(z.string()).optional().describe("The data paths of its curves whose bone or value is gone."),
  frame_range: vector2Schema.optional().describe("Its Manual Frame Range, if that is on."),
});
export type DocumentAction = z.output<typeof actionSchema>;

const trackSchema = z.object({
  bone: boneReferenceSchema.optional(),
  object: z.string().optional().describe("In place of `bone`: the armature, a mesh or an object."),
  mesh: z.string().optional().describe("In place of `bone`, with `shape_key`."),
  shape_key: z.string().optional(),
  path: z.enum(["location", "rotation_quaternion", "scale", "value"]).optional().describe("`value` for a shape key."),
  times: floatsSchema.describe("Seconds, rising."),
  values: floatsSchema.describe("Flat. With CUBICSPLINE each key has an in-tangent, a value and an out-tangent."),
  interpolation: z.enum(["LINEAR", "STEP", "CUBICSPLINE"]).optional(),
});
export type DocumentTrack = z.output<typeof trackSchema>;

export const clipSchema = z.object({ name: z.string(), tracks: z.array(trackSchema) });
export type DocumentClip = z.output<typeof clipSchema>;
