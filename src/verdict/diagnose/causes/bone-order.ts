import { quote } from "../../../core/issues/wording.js";
import { createMatrix, type Mat4 } from "../../../core/math/matrix.js";
import type { Motion } from "../../../core/model/motion.js";
import type { ReferenceBone } from "../../../core/model/reference.js";
import { NONE, type Skeleton } from "../../../core/model/skeleton.js";
import { keyAtOrBefore } from "../../../runtime/animation/search.js";
import { boneDistance } from "../../../runtime/compare/pose-differences.js";
import { boneOutput } from "../../../runtime/pose/outputs.js";
import { cached } from "../cached.js";
import type { CauseDetector } from "../detector.js";
import { surveysOf } from "../export/channel-survey.js";
import {
  type Channel,
  type ChannelEdit,
  type ChannelValues,
  channelDistance,
  channelsOf,
  numbersOf,
} from "../export/channels.js";
import type { ExportedFile } from "../export/exported-file.js";
import { type Binding, boundAsExported, type ExportedSkin, skinsOf } from "../export/skins.js";
import { editSkinned } from "../mistakes/mesh-edits.js";
import { type Mistake, naming, saying } from "../mistakes/mistake.js";
import type { ValueKind } from "../mistakes/reference-edits.js";
import type { PoseComparison, SampleSet } from "../search/hypothesis-result.js";

const NEIGHBOURS = 4;

/** One number that is close for close values, and seldom otherwise. */
function fingerprint(value: ArrayLike<number>, length: number): number {
  let sum = 0;
  for (let i = 0; i < length; i++) sum += Math.sqrt(i + 2.5) * value[i];
  return sum;
}

/** For each bone whose value is wrong, the other bone that has that value, if every one of them has such a twin. */
function ownersOf(
  { reference, prediction, distances }: PoseComparison,
  { rotationRadius, tolerance }: SampleSet,
): Map<number, number> | undefined {
  const wrong = reference.bones.filter((_, at) => distances[at] > tolerance);
  if (wrong.length < 2) return undefined;
  const [{ output, value }] = wrong;
  // Most results end here, before anything is sorted.
  const isTwin = (_: unknown, bone: number): boolean =>
    boneDistance(prediction, { bone, output, value }, rotationRadius) <= tolerance;
  if (!prediction.rig.skeleton.bones.some(isTwin)) return undefined;

  const own = createMatrix();
  const prints = prediction.rig.skeleton.bones.map((_, bone) =>
    fingerprint(boneOutput(own, prediction.rig, prediction.pose, bone, output), value.length),
  );
  const bones = [...prints.keys()].sort((a, b) => prints[a] - prints[b]);
  const sorted = Float64Array.from(bones, (bone) => prints[bone]);

  const owners = new Map<number, number>();
  const taken = new Set<number>();
  const ownerOf = (given: ReferenceBone): number | undefined => {
    const near = keyAtOrBefore(sorted, fingerprint(given.value, value.length));
    return bones
      .slice(Math.max(0, near - NEIGHBOURS), near + 1 + NEIGHBOURS)
      .find((bone) => !taken.has(bone) && boneDistance(prediction, { ...given, bone }, rotationRadius) <= tolerance);
  };
  for (const given of wrong.filter((other) => other.output === output)) {
    const owner = ownerOf(given);
    if (owner === undefined) return undefined;
    owners.set(given.bone, owner);
    taken.add(owner);
  }
  return owners.size >= 2 ? owners : undefined;
}

function shuffled(
  owners: ReadonlyMap<number, number>,
  { bones }: Skeleton,
  unchanged: ReadonlySet<ValueKind>,
): Mistake {
  const [given, held] = [[...owners.keys()], [...owners.values()]].map((list) => list.map((bone) => bones[bone].name));
  const message = `${owners.size} bones have another bone's values: ${quote(given[0])} has those of ${quote(held[0])}, and ${quote(given[1])} those of ${quote(held[1])}.`;
  return {
    undo: (reference) => ({
      ...reference,
      bones: reference.bones.map((one) =>
        unchanged.has(one.output) ? one : { ...one, bone: owners.get(one.bone) ?? one.bone },
      ),
    }),
    describe: saying(message, { bones: given, values_of: held }),
  };
}

const byGroupIndex: Mistake = {
  rig: editSkinned(({ groupBones }, { skeleton }) => ({
    groupBones: groupBones.map((_, group) => skeleton.inDocumentOrder[group] ?? NONE),
  })),
  describe: naming("meshes", "The index of each vertex group was used as the index of its bone."),
};

const offBy = (shift: number): Mistake => ({
  rare: true,
  rig: editSkinned(({ groupBones }, { skeleton: { inDocumentOrder, documentIndex, count } }) => ({
    groupBones: groupBones.map((bone) =>
      bone === NONE ? NONE : inDocumentOrder[(documentIndex[bone] + shift + count) % count],
    ),
  })),
  describe: naming("meshes", `Each weight went to the bone ${shift > 0 ? "after" : "before"} its own.`, { shift }),
});

/** The bindings that have another bone's joint or inverse bind, if that is all that is wrong with the skin. */
function misboundIn({ bindings, wanted, isSame }: ExportedSkin): Binding[] {
  const misbound = bindings.filter(
    ({ bone, boundTo, stored }) => boundTo !== bone || !isSame(stored, wanted.get(bone) as Mat4),
  );
  const isSomeBones = ({ stored }: Binding): boolean => [...wanted.values()].some((other) => isSame(stored, other));
  // Weights that were handed to a parent share its joint, and are not out of order.
  const isOneToOne = new Set(bindings.map(({ boundTo }) => boundTo)).size === bindings.length;
  // A bone at the origin has the identity for its inverse bind, so a skin without any would fit too.
  const isMissing = misbound.every(
    ({ bone, boundTo, stored }) => boundTo === bone && isSame(stored, misbound[0].stored),
  );
  return isOneToOne && !isMissing && misbound.every(isSomeBones) ? misbound : [];
}

/** The skin's joints, its inverse binds and the vertices' joint indices are not in one order. */
const inSkins = cached((file: ExportedFile): Mistake[] => {
  const skins = skinsOf(file).filter((skin) => misboundIn(skin).length > 0);
  if (skins.length === 0) return [];
  const misbound = skins.flatMap(misboundIn);
  const nameOf = (bone: number): string => file.pairing.source.rig.skeleton.bones[bone].name;
  const moved = misbound.find(({ bone, boundTo }) => bone !== boundTo);
  const example = moved
    ? `the weights of ${quote(nameOf(moved.bone))} are on ${quote(nameOf(moved.boundTo))}`
    : `${quote(nameOf(misbound[0].bone))} has the inverse bind of another joint`;
  const bones = [...new Set(misbound.map(({ bone }) => nameOf(bone)))];
  return [
    {
      rig: boundAsExported(file, skins),
      describe: naming("meshes", `The skin's joints are out of order: ${example}.`, { bones }),
    },
  ];
});

/** The wrong channels that hold what another wrong channel should. */
function swappedChannels(file: ExportedFile, motion: Motion): (ChannelEdit & { readonly owner: Channel })[] {
  const { wrong, samples } = surveysOf(file)(motion);
  const channels = wrong
    .filter(({ channel, error }) => !channel.shapeKey && error > file.tolerance)
    .map(({ channel }) => channel);
  const taken = new Set<Channel>();
  const swapped = channels.flatMap((channel) => {
    const isOwner = (other: Channel): boolean =>
      other.kind === channel.kind &&
      other !== channel &&
      !taken.has(other) &&
      samples.every(({ wanted, stored }) => channelDistance(channel, stored, wanted, other) <= file.tolerance);
    const owner = channels.find(isOwner);
    if (!owner) return [];
    taken.add(owner);
    return {
      channel,
      owner,
      edit: (out: Float64Array, { wanted }: ChannelValues) => out.set(numbersOf(owner, wanted)),
    };
  });
  return swapped.length >= 2 ? swapped : [];
}

const swapsOf = cached((file: ExportedFile) => cached((motion: Motion) => swappedChannels(file, motion)));

/** Tracks are aimed at the wrong joints. */
function inTracks(file: ExportedFile, motions: readonly Motion[]): Mistake[] {
  const editsOf = swapsOf(file);
  const [first] = motions.flatMap(editsOf);
  if (!first) return [];
  const message = `Tracks are aimed at the wrong joints: ${quote(first.channel.name)} has the ${first.channel.kind} of ${quote(first.owner.name)}.`;
  return [{ ...channelsOf(file).editing(editsOf), describe: naming("bones", message) }];
}

export const boneOrder: CauseDetector = {
  code: "BONE_ORDER",
  propose: ({ rig, motions, problem: { file } }) => [
    ...(file ? [...inSkins(file), ...inTracks(file, motions)] : []),
    ...(rig.meshes.length > 0 ? [byGroupIndex, offBy(1), offBy(-1)] : []),
  ],
  infer(result) {
    const owners = ownersOf(result.comparisons[0], result.samples);
    return owners ? [shuffled(owners, result.samples.rig.skeleton, result.rightKinds)] : [];
  },
};
