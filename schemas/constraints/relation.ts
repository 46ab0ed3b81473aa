import { z } from "zod";
import { matrixSchema } from "../values.js";
import { mixModeSchema } from "./copy.js";
import { amount, bounded, constraintOf, flag, ownerSpaceSchema, perAxis, targetShape } from "./shapes.js";

export const childOfSchema = constraintOf("CHILD_OF", {
  owner_space: ownerSpaceSchema.default("POSE"),
  ...targetShape,
  ...perAxis("use_location", flag(true)),
  ...perAxis("use_rotation", flag(true)),
  ...perAxis("use_scale", flag(true)),
  inverse_matrix: matrixSchema.optional().describe("Default: the identity."),
});

export const armatureConstraintSchema = constraintOf("ARMATURE", {
  targets: z.array(z.object({ ...targetShape, weight: bounded(1, 0, 1) })).optional(),
  use_deform_preserve_volume: flag(),
  use_bone_envelopes: flag(),
  use_current_location: flag(),
});

const slotDetail = z.unknown().optional().describe("Ignored: a document's action holds the curves of one slot.");

export const actionConstraintSchema = constraintOf("ACTION", {
  owner_space: ownerSpaceSchema.default("LOCAL"),
  ...targetShape,
  action: z.string().nullish().describe("The name of one of the document's `actions`."),
  action_slot: slotDetail,
  action_slot_handle: slotDetail,
  action_suitable_slots: slotDetail,
  last_slot_identifier: slotDetail,
  mix_mode: mixModeSchema.default("BEFORE_SPLIT"),
  transform_channel: z
    .enum([
      "LOCATION_X",
      "LOCATION_Y",
      "LOCATION_Z",
      "ROTATION_X",
      "ROTATION_Y",
      "ROTATION_Z",
      "SCALE_X",
      "SCALE_Y",
      "SCALE_Z",
    ])
    .default("LOCATION_X"),
  use_bone_object_action: flag(),
  frame_start: z.int().default(0),
  frame_end: z.int().default(0),
  min: amount(),
  max: amount(),
  use_eval_time: flag(),
  eval_time: bounded(0, 0, 1),
});
