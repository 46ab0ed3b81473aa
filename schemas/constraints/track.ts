import { z } from "zod";
import { bulgeShape, constraintOf, flag, pointShape } from "./shapes.js";

const trackAxisSchema = z.enum([
  "TRACK_X",
  "TRACK_Y",
  "TRACK_Z",
  "TRACK_NEGATIVE_X",
  "TRACK_NEGATIVE_Y",
  "TRACK_NEGATIVE_Z",
]);

export const dampedTrackSchema = constraintOf("DAMPED_TRACK", {
  ...pointShape,
  track_axis: trackAxisSchema.default("TRACK_Y"),
});

export const trackToSchema = constraintOf("TRACK_TO", {
  ...pointShape,
  track_axis: trackAxisSchema.default("TRACK_NEGATIVE_Z"),
  up_axis: z.enum(["UP_X", "UP_Y", "UP_Z"]).default("UP_Y"),
  use_target_z: flag(),
});

export const lockedTrackSchema = constraintOf("LOCKED_TRACK", {
  ...pointShape,
  track_axis: trackAxisSchema.default("TRACK_Y"),
  lock_axis: z.enum(["LOCK_X", "LOCK_Y", "LOCK_Z"]).default("LOCK_Z"),
});

export const stretchToSchema = constraintOf("STRETCH_TO", {
  ...pointShape,
  volume: z.enum(["VOLUME_XZX", "VOLUME_X", "VOLUME_Z", "NO_VOLUME"]).default("VOLUME_XZX"),
  keep_axis: z.enum(["PLANE_X", "PLANE_Z", "SWING_Y"]).default("SWING_Y"),
  rest_length: z.number().min(0).default(0),
  ...bulgeShape,
});
