// From a document's channels to a node's run.
import { quat } from "gl-matrix";
import type { Channels, RotationMode } from "../../../../schemas/values.js";
import { below, type IssueDetails, type IssueList } from "../../../core/issues/issue-list.js";
import { createMatrix, type Mat4 } from "../../../core/math/matrix.js";
import { channelsToBasis } from "../../../core/model/basis.js";
import {
  AT_REST,
  CHANNEL_NAMES,
  CHANNELS_A_NODE,
  type ChannelName,
  rotationChannel,
  slotOf,
} from "../../../core/model/channels.js";

/** The mode that a rotation implies when no mode is given. */
export const IMPLIED_MODES = new Map<ChannelName, RotationMode>([
  ["rotation_quaternion", "QUATERNION"],
  ["rotation_euler", "XYZ"],
  ["rotation_axis_angle", "AXIS_ANGLE"],
]);

export const hasChannels = (given: Channels): boolean => CHANNEL_NAMES.some((name) => given[name] !== undefined);

export function writeChannels(channels: Float64Array, node: number, given: Channels): void {
  for (const name of CHANNEL_NAMES) channels.set(given[name] ?? AT_REST[name], slotOf(node, name));
}

const run = new Float64Array(CHANNELS_A_NODE);

export function matrixOfChannels(given: Channels, mode: RotationMode, out: Mat4 = createMatrix()): Mat4 {
  writeChannels(run, 0, given);
  return channelsToBasis(out, run, 0, mode);
}

const ROTATIONS = [...IMPLIED_MODES.keys()];

const turningRotations = (given: Channels): ChannelName[] =>
  ROTATIONS.filter((name) => given[name]?.some((value, i) => value !== AT_REST[name][i]));

/** The mode that is stated, or that the one given rotation implies. Undefined if there is neither. */
export function rotationModeOf(given: Channels): RotationMode | undefined {
  if (given.rotation_mode) return given.rotation_mode;
  const rotation = turningRotations(given)[0] ?? ROTATIONS.find((name) => given[name] !== undefined);
  return IMPLIED_MODES.get(rotation);
}

/** Reports rotations that would be ignored. */
export function checkRotations(given: Channels, issues: IssueList, place: IssueDetails): void {
  const turning = turningRotations(given);
  const stated = given.rotation_mode;
  if (stated && turning.length > 0 && given[rotationChannel(stated)] === undefined) {
    const message = `${turning[0]} was ignored, because rotation_mode is ${stated}.`;
    issues.add("FIELD_IGNORED", message, below(place, turning[0]));
  } else if (!stated && turning.length > 1) {
    issues.add("INVALID_FIELD", `${turning.join(" and ")} are both given; say which counts with rotation_mode.`, place);
  }
}

export function requireUnitQuaternion(given: Channels, issues: IssueList, place: IssueDetails): void {
  const length = given.rotation_quaternion ? quat.length(given.rotation_quaternion) : 1;
  if (Math.abs(length - 1) <= 1e-3) return;
  const message = `A rest's rotation_quaternion has length ${length.toPrecision(4)}; it must be 1.`;
  issues.add("NON_UNIT_QUATERNION", message, below(place, "rotation_quaternion"));
}
