// Between a node's run of channels and its matrix.
import { mat4, quat, vec3 } from "gl-matrix";
import type { RotationMode } from "../../../schemas/values.js";
import { eulerToMatrix, matrixToEuler } from "../math/euler.js";
import { createMatrix, createQuaternion, createVector, type Mat4 } from "../math/matrix.js";
import { createTransform, decompose, fromWxyz, matrixToQuaternion, type Transform, toWxyz } from "../math/transform.js";
import { CHANNELS, CHANNELS_A_NODE, rotationChannel, slotOf } from "./channels.js";

const rotation = createQuaternion();

function readQuaternion(channels: Float64Array, at: number): void {
  const squared = quat.squaredLength(fromWxyz(rotation, channels, at));
  // Blender makes a zero quaternion a half turn about X.
  if (squared === 0) quat.set(rotation, 1, 0, 0, 0);
  else quat.scale(rotation, rotation, 1 / Math.sqrt(squared));
}

function readAxisAngle(channels: Float64Array, at: number): void {
  const length = Math.sqrt(channels[at + 1] ** 2 + channels[at + 2] ** 2 + channels[at + 3] ** 2);
  if (length === 0) {
    quat.identity(rotation);
    return;
  }
  const sine = Math.sin(channels[at] / 2) / length;
  quat.set(
    rotation,
    channels[at + 1] * sine,
    channels[at + 2] * sine,
    channels[at + 3] * sine,
    Math.cos(channels[at] / 2),
  );
}

/** `out = translation × rotation × scale`. A quaternion or an axis is normalised first. */
export function channelsToBasis(out: Mat4, channels: Float64Array, node: number, mode: RotationMode): Mat4 {
  const run = node * CHANNELS_A_NODE;
  if (mode === "QUATERNION" || mode === "AXIS_ANGLE") {
    if (mode === "QUATERNION") readQuaternion(channels, run + CHANNELS.rotation_quaternion.offset);
    else readAxisAngle(channels, run + CHANNELS.rotation_axis_angle.offset);
    mat4.fromQuat(out, rotation);
  } else eulerToMatrix(out, channels, mode, run + CHANNELS.rotation_euler.offset);
  for (let axis = 0; axis < 3; axis++) {
    const scale = channels[run + CHANNELS.scale.offset + axis];
    out[4 * axis] *= scale;
    out[4 * axis + 1] *= scale;
    out[4 * axis + 2] *= scale;
    out[12 + axis] = channels[run + CHANNELS.location.offset + axis];
  }
  return out;
}

const split = createTransform();
const unit = createMatrix();
const triple = createVector();

/** A node's channels with the rotation as a unit quaternion. The scale keeps its signs. */
export function channelsToTransform(
  out: Transform,
  channels: Float64Array,
  node: number,
  mode: RotationMode,
): Transform {
  const at = slotOf(node, rotationChannel(mode));
  if (mode === "QUATERNION") readQuaternion(channels, at);
  else if (mode === "AXIS_ANGLE") readAxisAngle(channels, at);
  else matrixToQuaternion(rotation, eulerToMatrix(unit, channels, mode, at));
  out.rotation.set(rotation);
  for (let axis = 0; axis < 3; axis++) {
    out.location[axis] = channels[slotOf(node, "location") + axis];
    out.scale[axis] = channels[slotOf(node, "scale") + axis];
  }
  return out;
}

/** Writes the location, the scale and the rotation channel of this mode. */
export function transformToChannels(channels: Float64Array, node: number, mode: RotationMode, parts: Transform): void {
  channels.set(parts.location, slotOf(node, "location"));
  channels.set(parts.scale, slotOf(node, "scale"));
  if (mode === "QUATERNION") channels.set(toWxyz(parts.rotation), slotOf(node, "rotation_quaternion"));
  else if (mode === "AXIS_ANGLE") {
    const sine = vec3.length(vec3.copy(triple, parts.rotation));
    const axis = sine > 0 ? vec3.scale(triple, triple, 1 / sine) : vec3.set(triple, 0, 1, 0);
    channels.set([2 * Math.atan2(sine, parts.rotation[3]), ...axis], slotOf(node, "rotation_axis_angle"));
  } else {
    mat4.fromQuat(unit, parts.rotation);
    channels.set(matrixToEuler(triple, unit, mode), slotOf(node, "rotation_euler"));
  }
}

/** Splits a matrix as Blender does. */
export function basisToChannels(channels: Float64Array, node: number, mode: RotationMode, basis: Mat4): void {
  transformToChannels(channels, node, mode, decompose(split, basis));
}
