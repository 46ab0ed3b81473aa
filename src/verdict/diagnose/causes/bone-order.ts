import { quote } from "../../../core/issues/wording.js";
import { createMatrix } from "../../../core/math/matrix.js";
import type { ReferenceBone } from "../../../core/model/reference.js";
import { NONE, type Skeleton } from "../../../core/model/skeleton.js";
import { keyAtOrBefore } from "../../../runtime/animation/search.js";
import { boneDistance } from "../../../runtime/compare/pose-differences.js";
import { boneOutput } from "../../../runtime/pose/outputs.js";
import type { CauseDetector } from "../detector.js";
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

export const boneOrder: CauseDetector = {
  code: "BONE_ORDER",
  propose: ({ rig }) => (rig.meshes.length > 0 ? [byGroupIndex, offBy(1), offBy(-1)] : []),
  infer(result) {
    const owners = ownersOf(result.comparisons[0], result.samples);
    return owners ? [shuffled(owners, result.samples.rig.skeleton, result.rightKinds)] : [];
  },
};
