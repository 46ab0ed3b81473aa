// Values or weights that went to another bone than their own.
import { quote } from "../../../core/issues/wording.js";
import { createMatrix } from "../../../core/math/matrix.js";
import type { ReferenceBone } from "../../../core/model/reference.js";
import { NONE } from "../../../core/model/skeleton.js";
import { keyAtOrBefore } from "../../../runtime/animation/search.js";
import { boneDistance } from "../../../runtime/compare/pose-differences.js";
import { boneOutput } from "../../../runtime/pose/outputs.js";
import { naming, saying } from "../fault.js";
import { editSkinned } from "../mistakes/mesh-edits.js";
import type { Mistake } from "../mistakes/mistake.js";
import type { Trial } from "../search/trial.js";

const NEIGHBOURS = 4;

/** One number that is close for close values, and seldom otherwise. */
export const fingerprint = (values: Float64Array): number =>
  values.reduce((sum, value, at) => sum + Math.sqrt(at + 2.5) * value, 0);

/** The bones' values are shuffled if each one that is wrong is right for another bone. */
export function inferBoneOrder(trial: Trial): Mistake[] {
  const [{ reference, prediction, distances }] = trial.comparisons;
  const { rotationRadius, tolerance } = trial.sample;
  const { rig, pose } = prediction;
  const fits = (given: ReferenceBone, bone: number): boolean =>
    boneDistance(prediction, { ...given, bone }, rotationRadius) <= tolerance;
  const all = reference.bones.filter((_, at) => distances[at] > tolerance);
  const wrong = all.filter(({ output }) => output === all[0].output);
  // Most trials end here, before anything is sorted.
  if (wrong.length < 2 || !rig.skeleton.bones.some((_, bone) => fits(wrong[0], bone))) return [];

  const [{ output, value }] = wrong;
  const own = createMatrix();
  const prints = rig.skeleton.bones.map((_, bone) =>
    fingerprint(boneOutput(own, rig, pose, bone, output).subarray(0, value.length)),
  );
  const bones = [...prints.keys()].sort((a, b) => prints[a] - prints[b]);
  const sorted = Float64Array.from(bones, (bone) => prints[bone]);
  const [owners, taken] = [new Map<number, number>(), new Set<number>()];
  for (const given of wrong) {
    const at = keyAtOrBefore(sorted, fingerprint(given.value));
    const near = bones.slice(Math.max(0, at - NEIGHBOURS), at + 1 + NEIGHBOURS);
    const owner = near.find((bone) => !taken.has(bone) && fits(given, bone));
    if (owner === undefined) return [];
    owners.set(given.bone, owner);
    taken.add(owner);
  }

  const [given, held] = [owners.keys(), taken].map((list) => [...list].map((bone) => rig.skeleton.bones[bone].name));
  const message = `${owners.size} bones have another bone's values: ${quote(given[0])} has those of ${quote(held[0])}, and ${quote(given[1])} those of ${quote(held[1])}.`;
  const { rightKinds } = trial;
  const returned = (one: ReferenceBone): ReferenceBone =>
    rightKinds.includes(one.output) ? one : { ...one, bone: owners.get(one.bone) ?? one.bone };
  const undo: Mistake["undo"] = (each) => ({ ...each, bones: each.bones.map(returned) });
  return owners.size < 2 ? [] : [{ undo, describe: saying(message, { bones: given, values_of: held }) }];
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
    groupBones: groupBones.map((bone) => inDocumentOrder[(documentIndex[bone] + shift + count) % count] ?? NONE),
  })),
  describe: naming("meshes", `Each weight went to the bone ${shift > 0 ? "after" : "before"} its own.`, { shift }),
});

export const WEIGHTS_OUT_OF_ORDER = [byGroupIndex, offBy(1), offBy(-1)];
