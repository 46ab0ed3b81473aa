// Poses between an engine's keys.

import type { Mat4 } from "../../../core/math/matrix.js";
import { blendTowards, compose, createTransform, decompose } from "../../../core/math/transform.js";
import { createFrameState, createPose, type Pose } from "../../../core/model/frame.js";
import type { Motion } from "../../../core/model/motion.js";
import { keyAtOrBefore } from "../../../runtime/animation/search.js";
import { placeObjects } from "../../../runtime/pose/object.js";
import type { Evaluation } from "./evaluation.js";
import type { Posing, Stages } from "./mistake.js";
import { chain, copyPose, unchain } from "./pose-edits.js";

/** The frames of the keys on either side of a frame, if it is not on a key or outside them. */
export type Bracket = readonly [before: number, after: number] | undefined;

export function bracketAmong(keys: Float64Array, frame: number): Bracket {
  if (!(frame > keys[0] && frame < keys[keys.length - 1])) return undefined;
  const key = keyAtOrBefore(keys, frame);
  return frame === keys[key] ? undefined : [keys[key], keys[key + 1]];
}

/** For samples `step` frames apart, from the whole frame at which the motion starts. */
export const bracketEvery =
  (step: number) =>
  ({ firstFrame, lastFrame }: Motion, frame: number): Bracket => {
    const start = Math.floor(firstFrame);
    const before = start + step * Math.floor((frame - start) / step);
    const isBetween = frame > before && frame > firstFrame && frame < lastFrame;
    return isBetween ? [before, Math.min(before + step, Math.ceil(lastFrame))] : undefined;
  };

export type MatrixBlend = (out: Mat4, from: Mat4, to: Mat4, t: number) => unknown;

const [start, end] = [createTransform(), createTransform()];

export function blendParts(out: Mat4, from: Mat4, to: Mat4, t: number): void {
  compose(out, blendTowards(decompose(start, from), decompose(end, to), t));
}

/** Blends `earlier` into the evaluation's bones, which hold the later key's pose. It may overwrite `earlier`. */
type BonesBlend = (evaluation: Evaluation, earlier: Pose, t: number) => void;

export function blendEach({ pose }: Evaluation, earlier: Pose, t: number, blend: MatrixBlend): void {
  for (const [bone, later] of pose.boneToArmature.at.entries()) blend(later, earlier.boneToArmature.at[bone], later, t);
}

/** A `between` stage: `blendBones` makes the bones, objects blend as in engines, and shape keys go straight. */
export const betweenKeys =
  (bracket: (motion: Motion, frame: number) => Bracket, blendBones: BonesBlend) =>
  (next: Posing, evaluation: Evaluation): Posing => {
    const { rig, state, pose } = evaluation;
    const [earlier, from] = [createPose(rig), createFrameState(rig)];
    return ({ motion, frame = 0 }) => {
      const keys = motion && bracket(motion, frame);
      if (!keys) return next(motion ? { motion, frame } : {});
      next({ motion, frame: keys[0] });
      copyPose(evaluation, earlier);
      from.channels.set(state.channels);
      from.bases.data.set(state.bases.data);
      next({ motion, frame: keys[1] });

      const t = (frame - keys[0]) / (keys[1] - keys[0]);
      const { channels, bases } = state;
      for (let slot = 0; slot < channels.length; slot++)
        channels[slot] += (1 - t) * (from.channels[slot] - channels[slot]);
      for (const node of motion.nodes) blendParts(bases.at[node], from.bases.at[node], bases.at[node], t);
      blendBones(evaluation, earlier, t);
      placeObjects(pose, rig, state);
    };
  };

const blendLocals: BonesBlend = (evaluation, earlier, t) => {
  unchain(evaluation);
  unchain({ rig: evaluation.rig, pose: earlier });
  blendEach(evaluation, earlier, t, blendParts);
  chain(evaluation);
};

/** A `between` stage for motions that were sampled every `step` frames, and are blended as an engine does it. */
export const linearBetweenFrames = (step: number): Stages["between"] => betweenKeys(bracketEvery(step), blendLocals);
