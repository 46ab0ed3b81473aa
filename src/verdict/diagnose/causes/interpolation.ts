// Mistakes in the poses between keys.

import { groupBy } from "../../../core/math/lists.js";
import { createMatrix, type Mat4 } from "../../../core/math/matrix.js";
import { blendTowards, compose, createTransform, decompose } from "../../../core/math/transform.js";
import { nodeOfSlot } from "../../../core/model/channels.js";
import { createFrameState, createPose } from "../../../core/model/frame.js";
import type { Action, Motion } from "../../../core/model/motion.js";
import { oncePer } from "../../../core/model/once-per.js";
import type { Rig } from "../../../core/model/rig.js";
import { keyValue, sampleCurve } from "../../../runtime/animation/curve.js";
import { keyAtOrBefore } from "../../../runtime/animation/search.js";
import { blendMatrices } from "../../../runtime/constraints/blend.js";
import { placeObjects } from "../../../runtime/pose/object.js";
import { naming, saying } from "../fault.js";
import type { Evaluation, Mistake, Stages } from "../mistakes/mistake.js";
import { chain, copyPose, rebuildBasis, unchain } from "../mistakes/pose-edits.js";
import type { Detectors, RigDetectors } from "../search/detector.js";

/** The frames of the keys on either side of a frame, if it is not on a key or outside them. */
type Bracket = readonly [before: number, after: number] | undefined;
type Bracketing = (motion: Motion, frame: number, rig: Rig) => Bracket;
type MatrixBlend = (out: Mat4, from: Mat4, to: Mat4, t: number) => unknown;

function bracketAmong(keys: Float64Array, frame: number): Bracket {
  if (!(frame > keys[0] && frame < keys[keys.length - 1])) return undefined;
  const key = keyAtOrBefore(keys, frame);
  return frame === keys[key] ? undefined : [keys[key], keys[key + 1]];
}

/** For samples `step` frames apart, from the whole frame at which the motion starts. */
const bracketEvery =
  (step: number): Bracketing =>
  ({ firstFrame, lastFrame }, frame) => {
    const before = frame - ((frame - Math.floor(firstFrame)) % step);
    const isBetween = frame > before && frame > firstFrame && frame < lastFrame;
    return isBetween ? [Math.round(before), Math.min(Math.round(before) + step, Math.ceil(lastFrame))] : undefined;
  };

/** The times at which anything has a key: frames for an action, and seconds for a clip. */
const keyTimesOf = oncePer((motion: Motion): Float64Array => {
  const lists = motion.kind === "action" ? motion.curves.map((c) => c.frames) : motion.tracks.map((t) => t.seconds);
  return Float64Array.from(new Set(lists.flatMap((list) => [...list]))).sort();
});

const bracketByKeys: Bracketing = (motion, frame, { fps }) =>
  bracketAmong(motion.kind === "action" ? keyTimesOf(motion) : keyTimesOf(motion).map((time) => time * fps), frame);

const [start, end, earlierBasis] = [createTransform(), createTransform(), createMatrix()];

const blendParts: MatrixBlend = (out, from, to, t) =>
  compose(out, blendTowards(decompose(start, from), decompose(end, to), t));

const BLENDS: Record<string, MatrixBlend> = {
  "by polar decomposition": blendMatrices,
  "entry by entry": (out, from, to, t) => out.set(from.map((value, i) => value + t * (to[i] - value))),
  "as location, rotation and scale": blendParts,
};

/** Bones are blended in the armature or in their parents, objects as in engines, and shape keys go straight. */
const betweenKeys =
  (bracket: Bracketing, blend: MatrixBlend, space: "armature" | "parent"): Stages["between"] =>
  (next, evaluation) => {
    const { rig, state, pose } = evaluation;
    const [earlier, from] = [createPose(rig), createFrameState(rig)];
    const { channels, bases } = state;
    return ({ motion, frame = 0 }) => {
      const keys = motion && bracket(motion, frame, rig);
      if (!keys) return next(motion ? { motion, frame } : {});
      next({ motion, frame: keys[0] });
      copyPose(evaluation, earlier);
      from.channels.set(channels);
      from.bases.data.set(bases.data);
      next({ motion, frame: keys[1] });

      const t = (frame - keys[0]) / (keys[1] - keys[0]);
      for (let at = 0; at < channels.length; at++) channels[at] += (1 - t) * (from.channels[at] - channels[at]);
      for (const node of motion.nodes) blendParts(bases.at[node], from.bases.at[node], bases.at[node], t);
      if (space === "parent") for (const each of [pose, earlier]) unchain({ rig, pose: each });
      for (const [bone, to] of pose.boneToArmature.at.entries()) blend(to, earlier.boneToArmature.at[bone], to, t);
      if (space === "parent") chain(evaluation);
      placeObjects(pose, rig, state);
    };
  };

const inArmatureSpace = (between: string, bracket: Bracketing): Mistake[] =>
  Object.entries(BLENDS).map(([blended, blend]) => {
    const message = `Between ${between}, the bones' armature-space matrices were blended ${blended}.`;
    const describe = saying(message, { between, blended });
    return { rare: blend === blendParts, between: betweenKeys(bracket, blend, "armature"), describe };
  });

function sampledEvery(step: number): Mistake {
  const [when, fix] =
    step > 1 ? [`every ${step} frames`, "Sample the motion at every frame."] : ["at each whole frame"];
  const describe = saying(`The motion was sampled ${when}, and is blended linearly in between.`, { step }, fix);
  return { rare: step > 1, between: betweenKeys(bracketEvery(step), blendParts, "parent"), describe };
}

function playStraight(evaluation: Evaluation, { curves, slots, nodes }: Action, frame: number): void {
  for (const [i, curve] of curves.entries()) {
    const keys = bracketAmong(curve.frames, frame);
    if (!keys) continue;
    const [key, t] = [keyAtOrBefore(curve.frames, frame), (frame - keys[0]) / (keys[1] - keys[0])];
    evaluation.state.channels[slots[i]] = (1 - t) * keyValue(curve, key) + t * keyValue(curve, key + 1);
  }
  for (const node of nodes) rebuildBasis(evaluation, node);
}

/** Each node is sampled wherever one of its curves has a key, and blended as an engine does it. */
function playAsEngine(evaluation: Evaluation, action: Action, frame: number): void {
  const { curves, slots, nodes } = action;
  const { channels, bases } = evaluation.state;
  const curvesOf = groupBy(slots.keys(), (curve) => nodeOfSlot(slots[curve]));
  playStraight(evaluation, action, frame);
  for (const node of nodes) {
    const own = curvesOf.get(node) ?? [];
    const brackets = own.map((curve) => bracketAmong(curves[curve].frames, frame) ?? [-Infinity, Infinity]);
    const [before, after] = [Math.max(...brackets.map(([key]) => key)), Math.min(...brackets.map(([, key]) => key))];
    if (after === Infinity) continue;
    for (const key of [before, after]) {
      earlierBasis.set(bases.at[node]);
      for (const curve of own) channels[slots[curve]] = sampleCurve(curves[curve], key);
      rebuildBasis(evaluation, node);
    }
    blendParts(bases.at[node], earlierBasis, bases.at[node], (frame - before) / (after - before));
  }
}

const played = (play: typeof playStraight, message: string): Mistake => ({
  channels: (evaluation, { motion, frame = 0 }) => motion?.kind === "action" && play(evaluation, motion, frame),
  describe: naming("bones", message),
});

const LINEAR_FORMS = [
  played(playStraight, "Each curve's keys were joined by straight lines."),
  played(
    playAsEngine,
    "Only the keys were exported, and they are blended linearly, with rotations along the shorter arc.",
  ),
];

export const CURVES: RigDetectors = {
  KEYS_AS_LINEAR: ({ motions }) => (motions.some(({ kind }) => kind === "action") ? LINEAR_FORMS : []),
};

export const SAMPLING: Detectors = {
  INTERPOLATED_IN_ARMATURE_SPACE: ({ motions, references }) => [
    ...(motions.length > 0 ? inArmatureSpace("keys", bracketByKeys) : []),
    ...(references.some(({ moment }) => (moment.frame ?? 0) % 1)
      ? inArmatureSpace("whole frames", bracketEvery(1))
      : []),
  ],
  SAMPLED_AT_WHOLE_FRAMES: ({ motions }) => (motions.length > 0 ? [1, 2, 3, 4, 5].map(sampledEvery) : []),
};
