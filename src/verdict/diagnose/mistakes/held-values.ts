// Reads, from given bone matrices, the values of the channels that an action does not key.
import { mat4 } from "gl-matrix";
import { createMatrix, IDENTITY } from "../../../core/math/matrix.js";
import { basisToChannels } from "../../../core/model/basis.js";
import {
  CHANNELS,
  CHANNELS_A_NODE,
  type ChannelName,
  RUN_AT_REST,
  rotationChannel,
  slotOf,
} from "../../../core/model/channels.js";
import type { Action } from "../../../core/model/motion.js";
import type { Reference } from "../../../core/model/reference.js";
import type { Posed } from "../../../runtime/compare/pose-differences.js";
import { poseToBasis } from "../../../runtime/pose/bone.js";
import { createInheritance, inherit } from "../../../runtime/pose/inheritance.js";
import { isPoint, poseOfOutput } from "../../../runtime/pose/outputs.js";
import type { DetectorInput } from "../detector.js";
import { boneToParent, copyPose } from "./pose-edits.js";
import { Replay } from "./replay.js";

/** Values by their slot in the channels. */
export type HeldValues = ReadonlyMap<number, number>;

/** Channels that differ by no more than this, or this share of themselves, are the same. */
const SAME = 2e-4;

export const restValue = (slot: number): number => RUN_AT_REST[slot % CHANNELS_A_NODE];

export const differs = (a: number, b: number): boolean => Math.abs(a - b) > SAME * Math.max(1, Math.abs(a));

const inherited = createInheritance();

/** The channels that would give a bone its pose, if it had no constraints. */
function readChannels(out: Float64Array, posed: Posed, bone: number): void {
  const basis = createMatrix();
  poseToBasis(basis, inherit(inherited, posed.rig, posed.pose, bone), posed.pose.boneToArmature.at[bone]);
  basisToChannels(out, bone, posed.rig.baseChannels.rotationModes[bone], basis);
}

/** For each bone, the channels that the reference shows and those that our pose shows. */
function channelsShown(replay: Replay, reference: Reference): { theirs: Float64Array; ours: Float64Array } {
  const { rig, state } = replay;
  replay.evaluate(reference.moment);
  const given = new Map(reference.bones.filter(({ output }) => !isPoint(output)).map((one) => [one.bone, one]));
  const other = { rig, pose: copyPose(replay) };
  const [theirs, ours] = [state.channels.slice(), state.channels.slice()];
  for (const [bone, matrix] of other.pose.boneToArmature.at.entries()) {
    const one = given.get(bone);
    // A bone that is not given follows its parent.
    const parent = other.pose.boneToArmature.at[rig.skeleton.parents[bone]] ?? IDENTITY;
    if (!one) mat4.multiply(matrix, parent, boneToParent(matrix, replay, bone));
    else {
      matrix.set(poseOfOutput(one, rig, other.pose));
      readChannels(theirs, other, bone);
      readChannels(ours, replay, bone);
    }
  }
  return { theirs, ours };
}

/**
 * The unkeyed channels that differ from ours and hold one value throughout the action. Anything would fit a single
 * pose, so that is not enough.
 */
export function fitHeldValues({ rig, result, problem }: DetectorInput, action: Action): HeldValues {
  const held = new Map<number, number>();
  const poses = problem.skeletonsOf(action);
  if (new Set(poses.map(({ moment }) => moment.frame)).size < 2) return held;

  const replay = new Replay(rig, result.hypotheses);
  const shown = poses.map((reference) => channelsShown(replay, replay.undo(reference)));
  const keyed = new Set(action.slots);
  const [first] = shown;
  for (let bone = 0; bone < rig.skeleton.count; bone++) {
    for (const name of ["location", rotationChannel(rig.baseChannels.rotationModes[bone]), "scale"] as ChannelName[]) {
      const slots = Array.from({ length: CHANNELS[name].size }, (_, i) => slotOf(bone, name) + i).filter(
        (slot) => !keyed.has(slot),
      );
      const isSteady = slots.every((slot) => shown.every(({ theirs }) => !differs(theirs[slot], first.theirs[slot])));
      // What a constraint sets is not the channel's value.
      const isOurs = slots.every((slot) => shown.every(({ ours }) => !differs(ours[slot], first.ours[slot])));
      if (!isSteady || !isOurs || !slots.some((slot) => differs(first.theirs[slot], first.ours[slot]))) continue;
      for (const slot of slots) held.set(slot, first.theirs[slot]);
    }
  }
  return held;
}
