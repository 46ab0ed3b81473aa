import { TURN_ON_SAMPLING } from "../../../core/issues/causes.js";
import { quoteAll } from "../../../core/issues/wording.js";
import { isSingular } from "../../../core/math/axes.js";
import { inverseOf, type Mat4, product } from "../../../core/math/matrix.js";
import { nodeOfSlot } from "../../../core/model/channels.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Action, Motion, Track } from "../../../core/model/motion.js";
import { ARMATURE, objectNode, type Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { sampleCurve } from "../../../runtime/animation/curve.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { cached } from "../cached.js";
import type { CauseDetector } from "../detector.js";
import { surveysOf } from "../export/channel-survey.js";
import {
  type Channel,
  type ChannelEdit,
  channelDetails,
  channelsOf,
  listChannels,
  numbersOf,
} from "../export/channels.js";
import type { ExportedFile } from "../export/exported-file.js";
import { jointSpaceOf } from "../export/joint-space.js";
import type { Mistake } from "../mistakes/mistake.js";

/** A track is constant if it moves less than this share of what it should, and of the tolerance. */
const STILL = 1 / 50;

/** The channels, or single axes of them, that move in the action and are constant in the clip. */
function frozenChannels(file: ExportedFile, motion: Motion): ChannelEdit[] {
  const { wrong, samples } = surveysOf(file)(motion);
  return wrong.flatMap(({ channel, wantedTravel, storedTravel }): ChannelEdit[] => {
    const isConstant = (travel: number, axis: number): boolean =>
      wantedTravel[axis] > STILL * file.tolerance && travel <= STILL * Math.min(wantedTravel[axis], file.tolerance);
    const frozen = storedTravel.map(isConstant);
    if (!frozen.includes(true)) return [];
    const held = numbersOf(channel, samples[0].stored);
    // A rotation has one entry for all its numbers.
    const axes = [...held.keys()].filter((axis) => frozen[channel.kind === "rotation" ? 0 : axis]);
    const edit = (out: Float64Array): void => {
      for (const axis of axes) out[axis] = held[axis];
    };
    return [{ channel, edit }];
  });
}

function fixOf(
  file: ExportedFile,
  motions: readonly Motion[],
  channels: readonly Channel[],
  objects: readonly string[],
): string | undefined {
  const hasOnlyMeshes = channels.length === 0 && !objects.includes(file.pairing.source.rig.objects[ARMATURE].name);
  if (hasOnlyMeshes && file.isFromBlender)
    return "Parent the object to the bone that it should follow, or bake its motion with Object > Animation > Bake Action.";
  if (file.isFromBlender && file.pairing.original.document.armature.pose_position === "REST")
    return "The armature is in Rest Position. Switch it to Pose Position in its Data properties, and export again.";
  if (file.format !== "gltf") return undefined;
  const hasWeights = channels.some(({ shapeKey }) => shapeKey);
  const isDerived = hasWeights || file.pairing.source.rig.schedule !== undefined;
  if (isDerived && !motions.some((motion) => file.isSampled(motion)))
    return `${TURN_ON_SAMPLING} Without it, what drivers and constraints move gets no track.`;
  return hasWeights && channels.every(({ shapeKey }) => shapeKey)
    ? "Check that the glTF exporter writes the animation of shape keys, and that no later step removes tracks. If a driver moves the shape key, bake it into keys."
    : undefined;
}

/** An object that stands still, and the bases at which it and its parents are held. */
interface StillObject {
  readonly name: string;
  readonly bases: ReadonlyMap<number, Mat4>;
}

const moves = ({ values, size }: Track): boolean => values.some((value, at) => value !== values[at % size]);

/** The slots whose curves do not hold one value. */
const movingSlots = ({ slots, curves, firstFrame, lastFrame }: Action): number[] =>
  [...slots].filter((_, at) => {
    const first = sampleCurve(curves[at], firstFrame);
    return [...curves[at].frames, lastFrame].some((frame) => sampleCurve(curves[at], frame) !== first);
  });

/** An object and its parents, up to the armature or one of its bones. */
function withParents({ objects }: Rig, object: number): number[] {
  const chain: number[] = [];
  for (let at = object; at !== NONE && at !== ARMATURE; at = objects[at].parent) chain.push(at);
  return chain;
}

/** The rigid meshes that an action moves and its clip does not, with their parents, as they are at the first frame. */
function stillMeshes(file: ExportedFile, motion: Motion): StillObject[] {
  const { source, exported } = file.pairing;
  const clip = file.clipOf(motion)?.clip;
  if (motion.kind !== "action" || clip?.kind !== "clip") return [];
  const isMovedBy = (slots: Iterable<number>, rig: Rig) => {
    const nodes = new Set(Array.from(slots, nodeOfSlot));
    return ({ object }: Mesh): boolean =>
      withParents(rig, object).some((each) => nodes.has(objectNode(rig.skeleton, each)));
  };
  const isAnimated = isMovedBy(movingSlots(motion), source.rig);
  const isTracked = isMovedBy(
    clip.tracks.filter(moves).map(({ slot }) => slot),
    exported.rig,
  );
  const first = { motion, frame: motion.firstFrame };
  const evaluator = new Evaluator(source.rig);
  const { objectToWorld } = evaluator.evaluate(first);
  const basisOf = (object: number): Mat4 => evaluator.state.bases.at[objectNode(source.rig.skeleton, object)];
  return source.rig.meshes.flatMap((mesh) => {
    const [exports, toWorld] = [file.exportsOf(mesh), objectToWorld.at[mesh.object]];
    if (mesh.modifier || exports.length === 0 || isSingular(toWorld)) return [];
    if (!isAnimated(mesh) || exports.some((each) => isTracked(each.mesh))) return [];
    const [own, ...parents] = withParents(source.rig, mesh.object);
    const asExported = product(basisOf(own), inverseOf(toWorld), file.placeOf(mesh, first));
    return {
      name: mesh.name,
      bases: new Map([[own, asExported], ...parents.map((each) => [each, basisOf(each)] as const)]),
    };
  });
}

/**
 * The armature object, if an action moves it and no node above the export's bones has a moving track.
 * It is held where the export's first bone shows it to be at the first frame.
 */
function stillArmature(file: ExportedFile, motion: Motion): StillObject[] {
  const { source, exported, jointOf } = file.pairing;
  const [clip, [root]] = [file.clipOf(motion)?.clip, file.system.bones];
  // As a joint, it has channels like any other.
  if (motion.kind !== "action" || clip?.kind !== "clip" || !root || jointSpaceOf(file).armatureJoint !== NONE)
    return [];
  const node = objectNode(source.rig.skeleton, ARMATURE);
  const { skeleton } = exported.rig;
  const isAboveBones = (each: number): boolean =>
    each === objectNode(skeleton, ARMATURE) || (each < skeleton.count && !jointOf.includes(each));
  if (!movingSlots(motion).map(nodeOfSlot).includes(node)) return [];
  if (clip.tracks.some((track) => isAboveBones(nodeOfSlot(track.slot)) && moves(track))) return [];

  const first = { motion, frame: motion.firstFrame };
  const evaluator = new Evaluator(source.rig);
  const { objectToWorld, boneToArmature } = evaluator.evaluate(first);
  const played = file.play(first).pose;
  const jointToWorld = product(
    file.system.exportToWorld,
    played.objectToWorld.at[ARMATURE],
    played.boneToArmature.at[root.joint],
  );
  const armatureToWorld = product(jointToWorld, root.boneToJoint, inverseOf(boneToArmature.at[root.bone]));
  const basis = product(evaluator.state.bases.at[node], inverseOf(objectToWorld.at[ARMATURE]), armatureToWorld);
  return [{ name: source.rig.objects[ARMATURE].name, bases: new Map([[ARMATURE, basis]]) }];
}

const missing = cached((file: ExportedFile): Mistake & { occursIn(motion: Motion): boolean } => {
  const { rig } = file.pairing.source;
  const editsOf = cached((motion: Motion) => frozenChannels(file, motion));
  const objectsOf = cached((motion: Motion) => [...stillArmature(file, motion), ...stillMeshes(file, motion)]);
  return {
    ...channelsOf(file).editing(editsOf),
    occursIn: (motion) => objectsOf(motion).length > 0 || editsOf(motion).length > 0,
    channels({ state }, { motion }) {
      for (const { bases } of motion ? objectsOf(motion) : [])
        for (const [object, basis] of bases) state.bases.at[objectNode(rig.skeleton, object)].set(basis);
    },
    describe({ motions }) {
      const channels = motions.flatMap(editsOf).map(({ channel }) => channel);
      const objects = [...new Set(motions.flatMap(objectsOf).map(({ name }) => name))];
      const what = [listChannels(channels), objects.length > 0 && `the transform of ${quoteAll(objects, 3)}`].filter(
        Boolean,
      );
      const actions = motions.map(({ name }) => name);
      return {
        message: `In ${quoteAll(actions, 3)}, the export has no track, or a constant one, for ${what.join(", ")}.`,
        details: { ...channelDetails(channels), objects },
        fix: fixOf(file, motions, channels, objects),
      };
    },
  };
});

export const trackMissing: CauseDetector = {
  code: "TRACK_MISSING",
  propose: ({ problem: { file }, motions }) => (file && motions.some(missing(file).occursIn) ? [missing(file)] : []),
};
