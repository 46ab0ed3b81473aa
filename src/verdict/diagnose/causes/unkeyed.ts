// Mistakes about the channels that an action does not key.
import { mat4 } from "gl-matrix";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import { createMatrix, IDENTITY } from "../../../core/math/matrix.js";
import { basisToChannels } from "../../../core/model/basis.js";
import { CHANNELS, nodeOfSlot, RUN_AT_REST, rotationChannel, slotOf } from "../../../core/model/channels.js";
import type { Action } from "../../../core/model/motion.js";
import { oncePer } from "../../../core/model/once-per.js";
import type { Reference } from "../../../core/model/reference.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { sampleCurve } from "../../../runtime/animation/curve.js";
import type { Posed } from "../../../runtime/compare/pose-differences.js";
import { poseToBasis } from "../../../runtime/pose/bone.js";
import { createInheritance, inherit } from "../../../runtime/pose/inheritance.js";
import { isPoint, poseOfOutput } from "../../../runtime/pose/outputs.js";
import { type Describe, naming } from "../fault.js";
import { posesOf, referenceAt } from "../mismatch.js";
import { type Mistake, rare } from "../mistakes/mistake.js";
import { boneToParent, copyPose, rebuildBasis } from "../mistakes/pose-edits.js";
import { Replay } from "../mistakes/replay.js";
import { type DetectorInput, likeliest } from "../search/detector.js";

/** Values by their slot in the channels. */
type HeldValues = ReadonlyMap<number, number>;

const MOST_ACTIONS_ESTIMATED = 30;

export const restValue = (slot: number): number => RUN_AT_REST[slot % RUN_AT_REST.length];
const differs = (a: number, b: number): boolean => Math.abs(a - b) > 2e-4 * Math.max(1, Math.abs(a));

/** The rest values of the bones' channels that the rig has posed. */
export function valuesAtRest({ skeleton, baseChannels: { channels } }: Rig): HeldValues {
  const slots = [...channels.subarray(0, slotOf(skeleton.count, "location")).keys()];
  return new Map(slots.filter((slot) => channels[slot] !== restValue(slot)).map((slot) => [slot, restValue(slot)]));
}

export const valuesAt = ({ curves, slots }: Action, frame: number): HeldValues =>
  new Map(curves.map((curve, i) => [slots[i], sampleCurve(curve, frame)]));

/** Resetting the pose between actions is what loses these values, so that is not advised. */
export const describeAtRest = naming(
  "bones",
  "Channels that the action does not key are at rest, and not as the rig has them.",
  { held: "rest" },
  "Key these channels in every action, or use Pose > Apply > Apply Pose as Rest Pose if they should always be so.",
);

/** Writes, for each action, values into the channels that it does not key. */
function holding(valuesFor: (action: Action) => HeldValues, describe: Describe): Mistake {
  const heldIn = oncePer((action: Action) => {
    const keyed = new Set(action.slots);
    const values = [...valuesFor(action)].filter(([slot]) => !keyed.has(slot));
    return { values, nodes: new Set(values.map(([slot]) => nodeOfSlot(slot))) };
  });
  const channels: Mistake["channels"] = (evaluation, { motion }) => {
    if (motion?.kind !== "action") return;
    const { values, nodes } = heldIn(motion);
    for (const [slot, value] of values) evaluation.state.channels[slot] = value;
    for (const node of nodes) if (node < evaluation.state.bases.at.length) rebuildBasis(evaluation, node);
  };
  return { channels, describe };
}

function leftBy(other: Action, frame: number): Mistake {
  const message = `Channels that the action does not key have the values of ${quote(other.name)} at frame ${frame}.`;
  return holding(() => valuesAt(other, frame), naming("bones", message, { held: "action", action: other.name, frame }));
}

const [inherited, basis] = [createInheritance(), createMatrix()];

/** Writes the channels that would give a bone its pose, if it had no constraints. */
function readChannels(out: Float64Array, { rig, pose }: Posed, bone: number): void {
  poseToBasis(basis, inherit(inherited, rig, pose, bone), pose.boneToArmature.at[bone]);
  basisToChannels(out, bone, rig.baseChannels.rotationModes[bone], basis);
}

/** The channels that the reference's matrices show, and those that our pose shows. */
function channelsShown(replay: Replay, reference: Reference): Record<"theirs" | "ours", Float64Array> {
  const { rig, state } = replay;
  replay.evaluate(reference.moment);
  const given = new Map(reference.bones.filter(({ output }) => !isPoint(output)).map((one) => [one.bone, one]));
  const [pose, theirs, ours] = [copyPose(replay), state.channels.slice(), state.channels.slice()];
  for (const [bone, matrix] of pose.boneToArmature.at.entries()) {
    const [one, parent] = [given.get(bone), pose.boneToArmature.at[rig.skeleton.parents[bone]] ?? IDENTITY];
    // A bone that is not given follows its parent.
    if (!one) mat4.multiply(matrix, parent, boneToParent(matrix, replay, bone));
    else {
      matrix.set(poseOfOutput(one, rig, pose));
      readChannels(theirs, { rig, pose }, bone);
      readChannels(ours, replay, bone);
    }
  }
  return { theirs, ours };
}

/** The unkeyed channels that differ from ours and hold one value throughout. Anything would fit a single pose. */
function fitHeldValues({ rig, trial, mismatch }: DetectorInput, action: Action): HeldValues {
  const references = posesOf(mismatch, action, 3).map((pose) => referenceAt(mismatch, pose, [NONE]));
  if (new Set(references.map(({ moment }) => moment.frame)).size < 2) return new Map();
  const replay = new Replay(rig, trial.hypotheses);
  const shown = references.map((reference) => channelsShown(replay, replay.undo(reference)));
  const [{ theirs, ours }, keyed] = [shown[0], new Set(action.slots)];
  // If our own value changes, a constraint sets it.
  const isSteady = (slot: number): boolean =>
    shown.every((each) => !differs(each.theirs[slot], theirs[slot]) && !differs(each.ours[slot], ours[slot]));
  const held = rig.skeleton.bones.flatMap((_, bone) =>
    (["location", rotationChannel(rig.baseChannels.rotationModes[bone]), "scale"] as const).flatMap((name) => {
      const all = Array.from({ length: CHANNELS[name].size }, (_, i) => slotOf(bone, name) + i);
      const slots = all.filter((slot) => !keyed.has(slot));
      return slots.every(isSteady) && slots.some((slot) => differs(theirs[slot], ours[slot])) ? slots : [];
    }),
  );
  return new Map(held.map((slot) => [slot, theirs[slot]]));
}

function fitted(input: DetectorInput): Mistake {
  const valuesOf = oncePer((action: Action) => fitHeldValues(input, action));
  return holding(valuesOf, (affected) => {
    const held = affected.motions.flatMap((motion) => (motion.kind === "action" ? [...valuesOf(motion)] : []));
    if (held.length > 0 && !held.some(([slot, value]) => differs(restValue(slot), value)))
      return describeAtRest(affected);
    const bones = [...new Set(held.map(([slot]) => input.rig.skeleton.bones[nodeOfSlot(slot)].name))];
    const actions = affected.motions.map(({ name }) => name);
    const message = `In ${quoteAll(actions, 5)}, unkeyed channels of ${quoteAll(bones, 5)} hold other values than the rig's.`;
    return { message, details: { held: "other values", bones } };
  });
}

export function unkeyedChannelsDiffer(input: DetectorInput): Mistake[] {
  const { rig, motions, references } = input;
  if (!motions.some(({ kind }) => kind === "action")) return [];
  const leftovers = [...rig.motions.values()]
    .filter((motion): motion is Action => motion.kind === "action" && motion.name !== motions[0].name)
    .slice(0, MOST_ACTIONS_ESTIMATED)
    .flatMap((other) => [leftBy(other, other.lastFrame), leftBy(other, other.firstFrame)]);
  return [
    holding(() => valuesAtRest(rig), describeAtRest),
    ...likeliest(input, leftovers, 3),
    ...(references.some(({ bones }) => bones.length > 0) ? [rare(fitted(input))] : []),
  ];
}
