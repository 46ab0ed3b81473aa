// Every transform that can be keyed is a node: the bones first, then the objects. Each has a run of channels.
import type { RotationMode } from "../../../schemas/values.js";
import type { MatrixList } from "../math/matrix.js";

/** Where each property starts in a node's run, and how many numbers it has. Quaternions are w, x, y, z. */
export const CHANNELS = {
  location: { offset: 0, size: 3 },
  rotation_quaternion: { offset: 3, size: 4 },
  rotation_euler: { offset: 7, size: 3 },
  rotation_axis_angle: { offset: 10, size: 4 },
  scale: { offset: 14, size: 3 },
} as const;
export type ChannelName = keyof typeof CHANNELS;
export const CHANNEL_NAMES = Object.keys(CHANNELS) as ChannelName[];

export const CHANNELS_A_NODE = 17;

export const slotOf = (node: number, name: ChannelName): number => node * CHANNELS_A_NODE + CHANNELS[name].offset;

/** Past the last node for a shape key's slot. */
export const nodeOfSlot = (slot: number): number => Math.floor(slot / CHANNELS_A_NODE);

export const AT_REST: Record<ChannelName, readonly number[]> = {
  location: [0, 0, 0],
  rotation_quaternion: [1, 0, 0, 0],
  rotation_euler: [0, 0, 0],
  rotation_axis_angle: [0, 0, 1, 0],
  scale: [1, 1, 1],
};

/** Never write to it. */
export const RUN_AT_REST = Float64Array.from(CHANNEL_NAMES.flatMap((name) => AT_REST[name]));

export function rotationChannel(mode: RotationMode): ChannelName {
  if (mode === "QUATERNION") return "rotation_quaternion";
  return mode === "AXIS_ANGLE" ? "rotation_axis_angle" : "rotation_euler";
}

/** The value of every channel that the current motion does not key. */
export interface BaseChannels {
  /** The nodes' runs, then the shape keys' values. */
  readonly channels: Float64Array;
  readonly rotationModes: readonly RotationMode[];
  /** A node's matrix for as long as it is not keyed. One that was given as a matrix keeps its shear. */
  readonly bases: MatrixList;
}
