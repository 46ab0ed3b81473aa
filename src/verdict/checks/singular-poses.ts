// Bones that are scaled to zero. Such a matrix has no inverse, so exporters write NaN for the children of the bone.

import type { IssueList } from "../../core/issues/issue-list.js";
import { quote } from "../../core/issues/wording.js";
import { isSingular } from "../../core/math/axes.js";
import { determinant } from "../../core/math/matrix.js";
import { CHANNELS, CHANNELS_A_NODE } from "../../core/model/channels.js";
import { atMoment, momentDetails } from "../../core/model/moment.js";
import type { Moment, Motion, Track } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { bonePointer, NONE } from "../../core/model/skeleton.js";
import { keyValue, sampleCurve } from "../../runtime/animation/curve.js";
import { sampleTrack } from "../../runtime/animation/track.js";
import type { Posed } from "../../runtime/compare/pose-differences.js";
import { nodeCurves } from "./channels.js";

const NO_SCALE = 1e-9;
const MOST_MOMENTS = 20;

/** Reports each bone whose pose is singular while the pose of its parent is not. */
export function checkSingular({ rig: { skeleton }, pose }: Posed, moment: Moment, issues: IssueList): void {
  const { at } = pose.boneToArmature;
  for (let bone = 0; bone < skeleton.count; bone++) {
    const parent = skeleton.parents[bone];
    if (!isSingular(at[bone]) || (parent !== NONE && isSingular(at[parent]))) continue;
    if (!Number.isFinite(determinant(at[bone]))) continue;
    const { name } = skeleton.bones[bone];
    const message = `${quote(name)} has no volume${atMoment(moment)}, as with a scale of 0. Its matrix has no inverse, which exporters need for its children. Use a small scale, such as 0.001.`;
    const details = { pointer: bonePointer(skeleton, bone), bone: name, ...momentDetails(moment) };
    issues.add("SINGULAR_POSE", message, details, String(bone));
  }
}

const reachesZero = (values: Float32Array | Float64Array): boolean =>
  values.some((value) => value <= NO_SCALE) && values.some((value) => value >= -NO_SCALE);

/** For each scale curve or track whose keys reach zero, the first of the frames at which it is zero, if any. */
function framesOfNoScale(rig: Rig, motion: Motion, frames: readonly number[]): number[] {
  const isZero = (value: number): boolean => Math.abs(value) <= NO_SCALE;
  if (motion.kind === "action") {
    const curves = nodeCurves(rig, motion).flatMap(({ channel, curve }) => (channel === "scale" ? curve : []));
    const risky = curves.filter((curve) => reachesZero(curve.frames.map((_, key) => keyValue(curve, key))));
    return risky.slice(0, MOST_MOMENTS).flatMap((curve) => frames.find((at) => isZero(sampleCurve(curve, at))) ?? []);
  }
  const scale = new Float64Array(3);
  const isZeroAt = (track: Track, frame: number): boolean => {
    sampleTrack(scale, { ...track, slot: 0 }, frame / rig.fps);
    return scale.some(isZero);
  };
  const tracks = motion.tracks.filter(
    ({ slot, size }) => size === 3 && slot % CHANNELS_A_NODE === CHANNELS.scale.offset,
  );
  const risky = tracks.filter(({ values }) => reachesZero(values));
  return risky.slice(0, MOST_MOMENTS).flatMap((track) => frames.find((at) => isZeroAt(track, at)) ?? []);
}

/** The few of a motion's frames that are worth posing for this check: the first, and those at which a scale is zero. */
export function framesAtRisk(rig: Rig, motion: Motion, frames: readonly number[]): number[] {
  return [...new Set([frames[0], ...framesOfNoScale(rig, motion, frames)])];
}
