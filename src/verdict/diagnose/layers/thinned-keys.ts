// Names a channel that has too few keys: it is right at each of them, and drifts in between.

import { mat4, quat, vec3 } from "gl-matrix";
import { TURN_ON_SAMPLING } from "../../../core/issues/causes.js";
import { figure } from "../../../core/issues/wording.js";
import { eulerSolutions } from "../../../core/math/euler.js";
import { createMatrix, createVector } from "../../../core/math/matrix.js";
import { fromWxyz } from "../../../core/math/transform.js";
import type { Track } from "../../../core/model/motion.js";
import { keyAtOrBefore } from "../../../runtime/animation/search.js";
import { sampleTrack } from "../../../runtime/animation/track.js";
import { type Fault, fault, type Message } from "../fault.js";
import type { ChannelSeries } from "./channel.js";
import { type ExaminedClip, SAME_FRAME } from "./clip.js";
import { FAULTS } from "./faults.js";

/** A value is right if it is within the tolerance, or a small part of the channel's largest error. */
const rightWithin = ({ error }: ChannelSeries, tolerance: number): number =>
  Math.min(error / 2, Math.max(tolerance, error / 50));

const [key, blend] = [new Float64Array(4), new Float64Array(4)];

/** How far a key between two frames is from the way between their expected values, beyond what the curve's bend allows. */
function strayBetween(channel: ChannelSeries, track: Track, index: number, at: number, share: number): number {
  const { expected, size, errors } = channel;
  sampleTrack(key.fill(0), { ...track, slot: 0 }, track.seconds[index]);
  const mixed = (from: number, to: number, part: number): Float64Array => {
    const [a, b] = [from, to].map((frame) => expected.subarray(size * frame, size * frame + size));
    return (size === 4 ? quat.slerp(blend, a, b, part) : vec3.lerp(blend, a, b, part)) as Float64Array;
  };
  if (size === 4) quat.normalize(key, fromWxyz(key, key.slice()));
  const bends = [at, at + 1]
    .filter((frame) => frame > 0 && frame + 1 < errors.length)
    .map((frame) => channel.distance(expected, frame, mixed(frame - 1, frame + 1, 0.5), 0));
  return channel.distance(mixed(at, at + 1, share), 0, key, 0) - Math.max(0, ...bends);
}

/** For a track whose keys hold all of the value, as in glTF. */
function isRightAtKeys(clip: ExaminedClip, channel: ChannelSeries, track: Track, limit: number): boolean {
  const [{ times }, keys] = [clip, clip.keysOf(track)];
  const last = keys.length - 1;
  // Sampling stops at the last step that fits.
  const end = keys[last] + (last > 1 ? keys[last] - keys[last - 1] : 0);
  const isBetweenKeys = (time: number): boolean =>
    time > keys[0] && time < end && time !== keys[keyAtOrBefore(keys, time)];
  const isRight = (frame: number, index: number): boolean => {
    if (frame < times[0] || frame > times[times.length - 1]) return true;
    const at = keyAtOrBefore(times, frame + SAME_FRAME);
    if (frame - times[at] < SAME_FRAME) return channel.errors[at] <= limit;
    return strayBetween(channel, track, index, at, (frame - times[at]) / (times[at + 1] - times[at])) <= limit;
  };
  return channel.errors.every((error, at) => error <= limit || isBetweenKeys(times[at])) && keys.every(isRight);
}

const [turn, first, second] = [createMatrix(), createVector(), createVector()];

/** XYZ angles for each quaternion: of the angles that give it, those nearest to `near`, or else to the frame before. */
function anglesOf(quaternions: Float64Array, near?: Float64Array): Float64Array {
  const all = new Float64Array((3 * quaternions.length) / 4);
  for (let at = 0; 4 * at < quaternions.length; at++) {
    eulerSolutions(first, second, mat4.fromQuat(turn, quaternions.subarray(4 * at, 4 * at + 4)) as Float64Array, "XYZ");
    const start = 3 * (near ? at : Math.max(0, at - 1));
    const other = (near ?? all).subarray(start, start + 3);
    for (const angles of [first, second])
      for (let i = 0; i < 3; i++) angles[i] += 2 * Math.PI * Math.round((other[i] - angles[i]) / (2 * Math.PI));
    all.set(vec3.sqrDist(first, other) <= vec3.sqrDist(second, other) ? first : second, 3 * at);
  }
  return all;
}

/** At its strongest, Blender's Simplify lets a value stray by this share of itself. */
const MOST_SIMPLIFIED = 0.04;
/** An error within this share of the rig's size is slight. */
export const SLIGHT = 0.003;
const FLOAT32_NOISE = 3e-6;

/** The step, of at most 10 frames, at which a test holds from the first frame on. */
const evenStep = ({ times }: ExaminedClip, isRight: (at: number) => boolean): number | undefined =>
  [2, 3, 4, 5, 6, 7, 8, 9, 10].find(
    (step) => step < times.length && times.every((time, at) => (time - times[0]) % step !== 0 || isRight(at)),
  );

/**
 * For a file that keys each axis at times of its own, as FBX does, so that the whole value need not be right on any
 * frame. An axis can turn a corner only at a key, so wherever it is wrong it must go straight.
 */
function isRightAtCorners(clip: ExaminedClip, channel: ChannelSeries, limit: number): boolean {
  const isTurn = channel.size === 4;
  const found = isTurn ? anglesOf(channel.found) : channel.found;
  const expected = isTurn ? anglesOf(channel.expected, found) : channel.expected;
  const whole = [...clip.times.keys()].filter((at) => Number.isInteger(clip.times[at] - clip.times[0]));
  const slight = SLIGHT * clip.difference.pairing.tolerances.size;
  return [0, 1, 2].every((axis) => {
    const valueAt = (index: number): number => found[3 * whole[Math.max(0, Math.min(whole.length - 1, index))] + axis];
    const largest = whole.reduce(
      (most, at) => Math.max(most, Math.abs(found[3 * at + axis])),
      isTurn ? Math.PI / 2 : 0,
    );
    // Near gimbal lock, rounding moves the first and the last angle by far more than it turns the node.
    const noiseAt = (at: number): number =>
      (FLOAT32_NOISE * largest) / (isTurn ? Math.max(1e-7, Math.abs(Math.cos(found[3 * at + 1]))) : 1);
    const offAt = (at: number): number => Math.abs(found[3 * at + axis] - expected[3 * at + axis]) - noiseAt(at);
    const errorAt = (at: number): number => (offAt(at) * channel.reaches[at]) / (isTurn ? 2 : 1);
    const isRight = (at: number): boolean => errorAt(at) <= limit / 2;
    const isStraight = (at: number, index: number): boolean =>
      Math.abs(valueAt(index - 1) + valueAt(index + 1) - 2 * valueAt(index)) <= 4 * noiseAt(at);
    const isSmall = whole.every((at) => offAt(at) <= MOST_SIMPLIFIED * largest || errorAt(at) <= slight);
    const isLikely = isSmall ? whole.some(isRight) : evenStep(clip, isRight) !== undefined;
    return isLikely && whole.every((at, index) => isRight(at) || isStraight(at, index));
  });
}

/** What the keys of a glTF show of the step that thinned them. */
function gltfFix(clip: ExaminedClip, { interpolation, seconds }: Track, keys: Float64Array) {
  const { files, source } = clip.difference.pairing;
  const generator = files.generator ?? "";
  const step = keys[1] - keys[0];
  const isEven = keys.length > 2 && keys.every((frame, index) => Math.abs(frame - keys[0] - index * step) < 0.01);
  if (isEven && !keys.every(Number.isInteger)) {
    const [fps, wanted] = [Number((1 / (seconds[1] - seconds[0])).toPrecision(3)), figure(source.rig.fps)];
    const fix = /gltfpack/i.test(generator)
      ? `Give gltfpack the scene's frame rate, with -af ${wanted}.`
      : `Resample the animation at the scene's ${wanted} frames a second, or not at all.`;
    return { fix, details: { fps } };
  }
  if (/gltf-transform/i.test(generator))
    return { fix: "Lower the tolerance of glTF-Transform's resample step, or leave that step out." };
  const isUnsampled = interpolation === "CUBICSPLINE" || (generator.includes("Blender") && !isEven);
  return isUnsampled ? { fix: TURN_ON_SAMPLING } : {};
}

export function thinnedKeys(clip: ExaminedClip, channel: ChannelSeries): Fault | undefined {
  const { files, tolerances } = clip.difference.pairing;
  const limit = rightWithin(channel, tolerances.tolerance);
  const track = clip.trackOf(channel.suspect.series.keyable, channel.kind);
  const keys = track && clip.keysOf(track);
  const isRight = (at: number): boolean => channel.errors[at] <= limit;
  const isRightOnFrames = clip.times.every((time, at) => !Number.isInteger(time) || isRight(at));
  if (isRightOnFrames && keys?.every(Number.isInteger) && clip.times.some(Number.isInteger))
    return FAULTS.SAMPLED_AT_WHOLE_FRAMES;

  const isThinned =
    files.format.name === "fbx"
      ? clip.paired && isRightAtCorners(clip, channel, limit)
      : track && isRightAtKeys(clip, channel, track, limit);
  if (!isThinned) return undefined;
  const message: Message = (at) =>
    `In ${at.actions}, the export has too few keys for ${at.parts}. It is right at each key, and drifts between them.`;
  return fault("KEYS_THINNED", message, {
    also: (evenStep(clip, isRight) ?? Infinity) <= 5 ? ["SAMPLED_AT_WHOLE_FRAMES"] : [],
    ...(files.format.name === "gltf" && track && keys && gltfFix(clip, track, keys)),
  });
}
