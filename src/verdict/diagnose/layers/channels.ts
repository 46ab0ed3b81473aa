// The detectors that name one channel's difference, and the layer's own cause for a channel that none of them fits.

import { TURN_ON_SAMPLING } from "../../../core/issues/causes.js";
import { figure } from "../../../core/issues/wording.js";
import { CHANNELS_A_NODE, nodeOfSlot, RUN_AT_REST } from "../../../core/model/channels.js";
import { scaleOf } from "../../../core/model/coordinate-system.js";
import type { Motion } from "../../../core/model/motion.js";
import { objectNode } from "../../../core/model/rig.js";
import { KNOWN_UNIT_RATIOS } from "../causes/conventions.js";
import { restValue } from "../causes/unkeyed.js";
import { type Fault, fault, type Message } from "../fault.js";
import { leastOf } from "../mismatch.js";
import type { ChannelSeries } from "./channel.js";
import { type ExaminedClip, kindOfSlot } from "./clip.js";
import { FAULTS } from "./faults.js";
import { SLIGHT, thinnedKeys } from "./thinned-keys.js";

/** `others` are all the clip's channels that differ. */
type ChannelDetector = (
  clip: ExaminedClip,
  channel: ChannelSeries,
  others: readonly ChannelSeries[],
) => Fault | undefined;

/** The slots of the source that give a channel its value. */
function slotsOf({ difference: { tree, pairing } }: ExaminedClip, { suspect, kind }: ChannelSeries): number[] {
  const { node, shapeKey } = suspect.series.keyable;
  const counterpart = tree.counterparts[node];
  if (!counterpart) return shapeKey ? [shapeKey.key.slot] : [];
  const own =
    counterpart.kind === "bone" ? counterpart.index : objectNode(pairing.source.rig.skeleton, counterpart.index);
  return [...RUN_AT_REST.keys()].map((at) => own * CHANNELS_A_NODE + at).filter((slot) => kindOfSlot(slot) === kind);
}

const isKeyedBy = (motion: Motion | undefined, slots: readonly number[]): boolean =>
  (motion?.kind === "clip" ? motion.tracks.map(({ slot }) => slot) : [...(motion?.slots ?? [])]).some((slot) =>
    slots.includes(slot),
  );

function missingTrackFix(clip: ExaminedClip, { suspect, kind }: ChannelSeries): string | undefined {
  const { files, source } = clip.difference.pairing;
  const { keyable } = suspect.series;
  if (keyable.kind === "object" && keyable.name !== source.rig.objects[0].name && files.generator?.includes("Blender"))
    return "Parent the object to the bone that it should follow, or bake its motion with Object > Animation > Bake Action.";
  if (files.format.name !== "gltf") return undefined;
  if (clip.isSampled && kind !== "weight" && files.generator?.includes("Blender") && clip.trackOf(keyable, kind))
    return "Export again. Blender's exporter writes every channel that an action moves, so these keys were added since.";
  if (!clip.isSampled && (kind === "weight" || source.rig.schedule))
    return `${TURN_ON_SAMPLING} Without it, what drivers and constraints move gets no track.`;
  return kind === "weight"
    ? "Check that the glTF exporter writes the animation of shape keys, and that no later step removes tracks. If a driver moves the shape key, bake it into keys."
    : undefined;
}

/** Every axis that is wrong stands still in the export. */
const standsStill: ChannelDetector = (clip, channel) => {
  const { files, source, tolerances } = clip.difference.pairing;
  const { found, expected, errors, reaches, kind, suspect } = channel;
  const least = leastOf(tolerances);
  const isWrong = (axis: number): boolean =>
    reaches.some((reach, at) => reach * Math.abs(found[3 * at + axis] - expected[3 * at + axis]) > channel.error / 50);
  const axes = kind === "rotation" ? [undefined] : [0, 1, 2].filter(isWrong);
  if (!clip.paired || axes.some((axis) => channel.travel(found, axis) > least / 2)) return undefined;

  const also: Fault["code"][] = kind === "weight" ? ["SHAPE_KEYS_IGNORED"] : [];
  if (kind === "scale" && found.every((value) => Math.abs(value - 1) < 1e-5)) also.push("SCALE_DROPPED");
  if (axes.some((axis) => channel.travel(expected, axis) > channel.error / 50)) {
    if (files.format.name === "fbx" && errors[0] <= tolerances.tolerance) also.push("KEYS_THINNED");
    const message: Message = (at) =>
      `In ${at.actions}, the export has no track, or a constant one, for ${at.channels}.`;
    return fault("TRACK_MISSING", message, { also, fix: missingTrackFix(clip, channel) });
  }
  const slots = slotsOf(clip, channel);
  if (isKeyedBy(clip.motion, slots)) {
    if (clip.trackOf(suspect.series.keyable, kind)) return undefined;
    const message: Message = (at) =>
      `In ${at.actions}, the export has no track for ${at.channels}, which the action holds still, so it stays in the default pose.`;
    const fix = "In the FBX exporter, under Animation, turn on Key All Bones and Force Start/End Keying.";
    return fault("TRACK_MISSING", message, { also, fix: files.format.name === "fbx" ? fix : undefined });
  }
  // An exporter has no other value for a channel that nothing ever poses.
  const { baseChannels, motions, skeleton } = source.rig;
  const isPosed = (slot: number): boolean =>
    nodeOfSlot(slot) < skeleton.count && baseChannels.channels[slot] !== restValue(slot);
  if (!slots.some(isPosed) && ![...motions.values()].some((motion) => isKeyedBy(motion, slots))) return undefined;
  const message: Message = (at) =>
    `In ${at.actions}, ${at.channels} is not keyed, and the export holds another value than Blender.`;
  return fault("UNKEYED_CHANNELS_DIFFER", message, { also, details: { held: "other values" } });
};

/** A shape key that Blender leaves at a value, and the export at 0. */
const shapeKeyReset: ChannelDetector = (clip, channel) => {
  const { kind, found, expected } = channel;
  const isReset = kind === "weight" && !found.some(Boolean) && channel.travel(expected) === 0;
  if (!isReset || isKeyedBy(clip.motion, slotsOf(clip, channel))) return undefined;
  const message: Message = (at) => `The shape key ${at.parts} stands at a value in Blender, and at 0 in the export.`;
  const fix = "Export again. If the shape key is still at 0, key its value in every action, or apply it to the mesh.";
  return fault("KEYS_DIFFER", message, { fix, also: ["SHAPE_KEYS_IGNORED", "UNKEYED_CHANNELS_DIFFER"] });
};

/** The factor by which a translation, or its way from the rest, is too long on every frame, if there is one. */
function factorOf({ difference: { rests } }: ExaminedClip, channel: ChannelSeries): number | undefined {
  const { found, expected, reaches, error } = channel;
  const { node } = channel.suspect.series.keyable;
  if (channel.kind !== "translation") return undefined;
  const rest = rests.inParent[node].subarray(12, 15);
  const factors = [rest, [0, 0, 0]].map((origin) => {
    const [ours, theirs] = [expected, found].map((values) => values.map((value, i) => value - origin[i % 3]));
    const dot = (values: Float64Array): number => values.reduce((sum, value, i) => sum + value * ours[i], 0);
    const factor = dot(theirs) / dot(ours);
    const fits = ours.every(
      (value, i) => reaches[Math.floor(i / 3)] * Math.abs(factor * value - theirs[i]) <= error / 100,
    );
    return fits && factor > 1e-4 ? Number(factor.toPrecision(3)) : undefined;
  });
  return factors.find(Boolean);
}

const SCALE_THE_KEYS =
  "Apply Scale does not scale an action's location keys. Scale those in the Graph Editor by the scale that was applied, or leave the armature's scale unapplied, and export again.";

/** An edited key scales a motion along one axis too, so the factor must be a likely one, or show more than once. */
const translationScaled: ChannelDetector = (clip, channel, others) => {
  const factor = factorOf(clip, channel);
  if (!factor) return undefined;
  const { tree, pairing } = clip.difference;
  const isNear = (other = 0): boolean => Math.abs(other / factor - 1) < 0.01;
  const jointUnit = tree.counterparts[channel.suspect.series.keyable.node]?.nodeToSource ?? pairing.exportToWorld;
  const isApplied = isNear(1 / scaleOf(jointUnit)) || isNear(scaleOf(jointUnit));
  const moving = [0, 1, 2].filter((axis) => channel.travel(channel.expected, axis) > pairing.tolerances.tolerance);
  const isLikely = moving.length > 1 || (moving.length > 0 && (isApplied || KNOWN_UNIT_RATIOS.some(isNear)));
  if (!isLikely && !others.some((other) => other !== channel && isNear(factorOf(clip, other))))
    return moving.length > 0 ? { ...FAULTS.KEYS_DIFFER, also: ["TRANSLATION_SCALED"] } : undefined;
  const [why, fix] = isApplied
    ? ["as when the armature's scale is applied and its keys stay as they were", SCALE_THE_KEYS]
    : ["while the mesh has the right size"];
  const how = `go ${figure(factor)} times as far as they should, ${why}`;
  return fault("TRANSLATION_SCALED", (at) => `The location keys of ${at.parts} ${how}.`, { details: { factor }, fix });
};

/** The channel holds what another one should, and that one is wrong too. */
const ofAnotherJoint: ChannelDetector = ({ difference: { pairing } }, channel, others) => {
  const { tolerance } = pairing.tolerances;
  const holds = (holder: ChannelSeries, owner: ChannelSeries): boolean =>
    holder !== owner &&
    holder.kind === owner.kind &&
    holder.errors.every((_, at) => holder.distance(holder.found, at, owner.expected, at) <= tolerance);
  const owner =
    channel.kind !== "weight" && channel.error > 10 * tolerance && others.find((other) => holds(channel, other));
  if (!owner || !others.some((other) => holds(owner, other))) return undefined;
  return fault("BONE_ORDER", (at) => `In ${at.actions}, the tracks of ${at.parts} are aimed at the wrong joints.`);
};

const DEFAULT_POSE = fault(
  "KEYS_DIFFER",
  (at) => `The export's default pose is neither the saved pose nor the rest pose. It differs in ${at.channels}.`,
);

const DETECTORS = [shapeKeyReset, ofAnotherJoint, standsStill, thinnedKeys, translationScaled];

export function nameChannel(clip: ExaminedClip, channel: ChannelSeries, others: readonly ChannelSeries[]): Fault {
  const { files, tolerances } = clip.difference.pairing;
  // FBX's Simplify leaves no curve at all for a channel that hardly moves, so there thinning is tried first.
  const isSlight = files.format.name === "fbx" && channel.error <= SLIGHT * tolerances.size;
  let found = isSlight ? thinnedKeys(clip, channel) : undefined;
  for (const detect of DETECTORS) found ??= detect(clip, channel, others);
  return found ?? (clip.paired ? FAULTS.KEYS_DIFFER : DEFAULT_POSE);
}
