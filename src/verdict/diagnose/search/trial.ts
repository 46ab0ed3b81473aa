// Some mistakes, made on a sample, and how near that comes to the given values.
import { createMatrix, IDENTITY } from "../../../core/math/matrix.js";
import type { Reference, ReferenceMesh } from "../../../core/model/reference.js";
import type { Rig } from "../../../core/model/rig.js";
import { boundsDistance, pointsDifference } from "../../../runtime/compare/differences.js";
import {
  boneDistance,
  objectDifference,
  type Posed,
  spaceToWorldOf,
} from "../../../runtime/compare/pose-differences.js";
import { boneOutput, isPoint } from "../../../runtime/pose/outputs.js";
import type { SkinnedMesh } from "../../../runtime/skin/skinner.js";
import type { Fault } from "../fault.js";
import { type Mismatch, spreadWithin } from "../mismatch.js";
import type { Mistake } from "../mistakes/mistake.js";
import { copyPose } from "../mistakes/pose-edits.js";
import type { Kinds, ValueKind } from "../mistakes/reference-edits.js";
import { Replay } from "../mistakes/replay.js";

/** Everything that one diagnosis works from. Nothing in it changes. */
export interface SearchInput {
  readonly rig: Rig;
  readonly mismatch: Mismatch;
  readonly tolerance: number;
  readonly rotationRadius: number;
}

/** The few poses on which hypotheses are tried, the worst first. The rig's meshes have only the sampled vertices. */
export interface Sample extends SearchInput {
  readonly references: readonly Reference[];
  /** The work that the search may still do, in bones posed or compared. */
  readonly budget: { left: number };
}

/** One form of one cause. `rank` is the cause's place in the list of detectors. */
export type Hypothesis = Mistake & Fault & { readonly rank: number };

/** Our side of a reference. `skinned` is in step with the reference's meshes. */
interface Prediction extends Posed {
  readonly skinned: readonly Pick<SkinnedMesh, "positions" | "normals">[];
}

/** One pose of a trial. `reference` has had the trial's conventions undone. */
interface PoseComparison {
  readonly reference: Reference;
  readonly prediction: Prediction;
  readonly distances: Float64Array;
}

/** A value that is still wrong: 16 numbers, or 3. */
interface WrongValue extends Record<"ours" | "theirs", ArrayLike<number>> {
  readonly kind: ValueKind;
  readonly bone?: number;
}

const WRONG_VALUES_PER_POSE = 8;
const VERTICES_PER_BONE = 4;
/** In units of the tolerance. It keeps one overflow from hiding every other value. */
const FARTHEST = 1e12;

export const pointCount = ({ positions, normals }: ReferenceMesh): number => ((positions ?? normals)?.length ?? 0) / 3;
const valuesInMesh = (given: ReferenceMesh): number => pointCount(given) + (given.bounds ? 1 : 0);

/** One distance for each bone, then each object, then each mesh's points and its bounds. It is infinite for NaN. */
function distancesOf(prediction: Prediction, reference: Reference, radius: number): Float64Array {
  const { bones, objects, meshes, space } = reference;
  const all = new Float64Array(meshes.reduce((sum, given) => sum + valuesInMesh(given), bones.length + objects.length));
  let at = 0;
  for (const given of bones) all[at++] = boneDistance(prediction, given, radius);
  for (const given of objects) all[at++] = objectDifference(prediction, given, radius).distance;
  for (const [index, given] of meshes.entries()) {
    const [own, toWorld] = [prediction.skinned[index], spaceToWorldOf(prediction, space, given.mesh)];
    if (given.positions) pointsDifference(own.positions, given.positions, toWorld, 0, undefined, all.subarray(at));
    if (given.normals && own.normals) {
      const turns = new Float64Array(pointCount(given));
      pointsDifference(own.normals, given.normals, IDENTITY, 0, undefined, turns);
      for (const [i, turn] of turns.entries()) all[at + i] = Math.max(all[at + i], radius * turn);
    }
    at += pointCount(given);
    if (given.bounds) all[at++] = boundsDistance(own.positions, given.bounds, toWorld);
  }
  for (let i = 0; i < all.length; i++) if (Number.isNaN(all[i])) all[i] = Infinity;
  return all;
}

/** Compares the pose that the replay holds. The prediction lasts until its next pose. */
export function compare(replay: Replay, given: Reference, rotationRadius: number): PoseComparison {
  const reference = replay.undo(given);
  const skinned = reference.meshes.map(({ mesh, normals }) => replay.skin(mesh, reference.space, !!normals));
  const prediction = { rig: replay.rig, pose: replay.pose, skinned };
  return { reference, prediction, distances: distancesOf(prediction, reference, rotationRadius) };
}

function wrongValuesOf({ reference, prediction, distances }: PoseComparison, tolerance: number): WrongValue[] {
  const { rig, pose, skinned } = prediction;
  let at = 0;
  const isWrong = (): boolean => distances[at++] > tolerance;
  const nodes = [...reference.bones.filter(isWrong), ...reference.objects.filter(isWrong)];
  const points = reference.meshes.flatMap((given, index) => {
    const wrong = [...Array(valuesInMesh(given)).keys()].filter(isWrong);
    return wrong.filter((point) => given.positions && point < pointCount(given)).map((point) => [index, 3 * point]);
  });
  const ofNodes = spreadWithin(nodes, WRONG_VALUES_PER_POSE).map((given): WrongValue => {
    if ("object" in given)
      return { kind: "object", theirs: given.objectToWorld, ours: pose.objectToWorld.at[given.object] };
    const { bone, output, value } = given;
    const ours = boneOutput(createMatrix(), rig, pose, bone, output);
    return { kind: output, bone, theirs: value, ours: isPoint(output) ? ours.subarray(0, 3) : ours };
  });
  const ofPoints = spreadWithin(points, WRONG_VALUES_PER_POSE).map(([index, start]): WrongValue => {
    const pointOf = ({ positions }: Pick<ReferenceMesh, "positions">) => positions?.slice(start, start + 3) ?? [];
    return { kind: "mesh", theirs: pointOf(reference.meshes[index]), ours: pointOf(skinned[index]) };
  });
  return [...ofNodes, ...ofPoints];
}

export class Trial {
  /** The mean of `log(1 + distance ÷ tolerance)`. It rewards getting some values exactly right. */
  readonly misfit: number;
  readonly worst: number;
  readonly isExact: boolean;
  #wrongValues: WrongValue[] | undefined;

  /** `hypotheses` are the `chosen` ones, then the conventions that were read off the values on top of them. */
  private constructor(
    readonly sample: Sample,
    readonly chosen: readonly Hypothesis[],
    readonly hypotheses: readonly Hypothesis[],
    readonly comparisons: readonly PoseComparison[],
  ) {
    let [sum, count, worst] = [0, 0, 0];
    for (const { reference, distances } of comparisons) {
      for (const distance of distances) {
        sum += Math.log1p(Math.min(FARTHEST, distance / sample.tolerance));
        worst = Math.max(worst, distance);
      }
      count += distances.length;
      sample.budget.left -= reference.bones.length + distances.length / VERTICES_PER_BONE + 10;
    }
    [this.misfit, this.worst, this.isExact] = [sum / (count || 1), worst, worst <= sample.tolerance];
  }

  /** The hypotheses are made in the order given. */
  static of(sample: Sample, hypotheses: readonly Hypothesis[]): Trial {
    const replay = new Replay(sample.rig, hypotheses);
    const comparisons = sample.references.map((given) => {
      replay.evaluate(given.moment);
      const compared = compare(replay, given, sample.rotationRadius);
      const { rig, skinned } = compared.prediction;
      sample.budget.left -= 2 * replay.state.bases.at.length + 20 * skinned.length;
      for (const { positions } of skinned) sample.budget.left -= positions.length / 3 / VERTICES_PER_BONE;
      if (given === sample.references.at(-1)) return compared;
      const kept = skinned.map(({ positions, normals }) => ({
        positions: positions.slice(),
        normals: normals?.slice(),
      }));
      return { ...compared, prediction: { rig, pose: copyPose(replay), skinned: kept } };
    });
    return new Trial(sample, hypotheses, hypotheses, comparisons);
  }

  /** This trial with one more convention undone. Nothing is posed again. */
  undoing(hypothesis: Hypothesis): Trial {
    const comparisons = this.comparisons.map(({ reference: given, prediction }) => {
      const reference = hypothesis.undo?.(given, prediction.rig) ?? given;
      return { reference, prediction, distances: distancesOf(prediction, reference, this.sample.rotationRadius) };
    });
    return new Trial(this.sample, this.chosen, [...this.hypotheses, hypothesis], comparisons);
  }

  /** The sample with only the pose that this trial gets most wrong. */
  get worstPose(): Sample {
    const index = this.comparisons.findIndex(({ distances }) => distances.includes(this.worst));
    return { ...this.sample, references: [this.sample.references[Math.max(0, index)]] };
  }

  /** Some of the values that are still wrong, spread over the sample. */
  get wrongValues(): readonly WrongValue[] {
    this.#wrongValues ??= this.comparisons.flatMap((comparison) => wrongValuesOf(comparison, this.sample.tolerance));
    return this.#wrongValues;
  }

  /** The kinds of value that are right already, or nearly so. A fitted convention leaves them alone. */
  get rightKinds(): Kinds {
    const worstOf = new Map<ValueKind, number>();
    for (const { reference, distances } of this.comparisons) {
      const { bones, objects } = reference;
      for (const [at, distance] of distances.entries()) {
        const kind = bones[at]?.output ?? (at < bones.length + objects.length ? "object" : "mesh");
        worstOf.set(kind, Math.max(distance, worstOf.get(kind) ?? 0));
      }
    }
    const slight = Math.max(this.sample.tolerance, Math.min(this.worst, this.sample.rotationRadius) / 100);
    return [...worstOf].flatMap(([kind, worst]) => (worst <= slight ? [kind] : []));
  }
}
