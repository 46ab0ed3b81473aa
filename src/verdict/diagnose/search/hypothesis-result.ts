import { createMatrix, type Mat4 } from "../../../core/math/matrix.js";
import type { Reference } from "../../../core/model/reference.js";
import type { Rig } from "../../../core/model/rig.js";
import { boneOutput, isPoint } from "../../../runtime/pose/outputs.js";
import { copyPose } from "../mistakes/pose-edits.js";
import type { ValueKind } from "../mistakes/reference-edits.js";
import { Replay } from "../mistakes/replay.js";
import type { Problem } from "../problem.js";
import { type Prediction, poseDistance, predict, valuesIn } from "./distances.js";
import { type Hypothesis, inOrder } from "./hypothesis.js";
import { spreadWithin, type WorkMeter } from "./sample-set.js";

/** The few poses and vertices on which hypotheses are tested. */
export interface SampleSet {
  readonly problem: Problem;
  /** The problem's rig, with only the sampled vertices in its meshes. */
  readonly rig: Rig;
  readonly references: readonly Reference[];
  readonly rotationRadius: number;
  readonly tolerance: number;
  readonly meter: WorkMeter;
}

/** One pose of a result. `reference` has had the result's conventions undone. */
export interface PoseComparison {
  readonly reference: Reference;
  readonly prediction: Prediction;
  /** As `poseDistance` orders them. */
  readonly distances: Float64Array;
}

/** A value that is still wrong: 16 numbers, or 3. */
export interface WrongValue {
  readonly kind: ValueKind;
  readonly ours: ArrayLike<number>;
  readonly theirs: ArrayLike<number>;
  readonly bone?: number;
}

const WRONG_VALUES_PER_POSE = 8;
const VERTICES_PER_BONE = 4;
/** In units of the tolerance. It keeps one overflow from hiding every other value. */
const FARTHEST = 1e12;

function comparePose(samples: SampleSet, reference: Reference, prediction: Prediction): PoseComparison {
  const distances = new Float64Array(valuesIn(reference));
  poseDistance(prediction, reference, samples.rotationRadius, distances);
  for (let i = 0; i < distances.length; i++) if (Number.isNaN(distances[i])) distances[i] = Infinity;
  samples.meter.spent += reference.bones.length + distances.length / VERTICES_PER_BONE + 10;
  return { reference, prediction, distances };
}

function wrongValuesOf({ reference, prediction, distances }: PoseComparison, tolerance: number): WrongValue[] {
  const { bones, objects, meshes } = reference;
  const wrong: (() => WrongValue)[] = [];
  let at = 0;
  for (const { bone, output, value } of bones) {
    if (distances[at++] <= tolerance) continue;
    const ours = (): Mat4 => boneOutput(createMatrix(), prediction.rig, prediction.pose, bone, output);
    wrong.push(() => ({ kind: output, bone, theirs: value, ours: isPoint(output) ? ours().slice(0, 3) : ours() }));
  }
  for (const { object, objectToWorld } of objects) {
    if (distances[at++] <= tolerance) continue;
    wrong.push(() => ({ kind: "object", theirs: objectToWorld, ours: prediction.pose.objectToWorld.at[object] }));
  }
  const points: (() => WrongValue)[] = [];
  for (const [index, { positions, vertices = [], bounds }] of meshes.entries()) {
    const own = prediction.skinned[index].positions;
    for (const [point, vertex] of vertices.entries()) {
      if (distances[at++] <= tolerance || !positions) continue;
      points.push(() => ({
        kind: "mesh",
        theirs: positions.slice(3 * point, 3 * point + 3),
        ours: own.slice(3 * vertex, 3 * vertex + 3),
      }));
    }
    if (bounds) at++;
  }
  return [...spreadWithin(wrong, WRONG_VALUES_PER_POSE), ...spreadWithin(points, WRONG_VALUES_PER_POSE)].map((make) =>
    make(),
  );
}

/** Some mistakes, made on a sample, and how near that comes to the given values. */
export class HypothesisResult {
  /** The mean of `log(1 + distance ÷ tolerance)`. It rewards getting some values exactly right. */
  readonly misfit: number;
  readonly worst: number;
  #wrongValues: WrongValue[] | undefined;

  private constructor(
    readonly samples: SampleSet,
    readonly chosen: readonly Hypothesis[],
    /** The conventions that were read off the values on top of `chosen`. */
    readonly fitted: readonly Hypothesis[],
    readonly comparisons: readonly PoseComparison[],
  ) {
    let [sum, count, worst] = [0, 0, 0];
    for (const { distances } of comparisons) {
      for (const distance of distances) {
        sum += Math.log1p(Math.min(FARTHEST, distance / samples.tolerance));
        worst = Math.max(worst, distance);
      }
      count += distances.length;
    }
    this.misfit = sum / (count || 1);
    this.worst = worst;
  }

  /** `hypotheses` are made in the order given. */
  static of(samples: SampleSet, hypotheses: readonly Hypothesis[]): HypothesisResult {
    const replay = new Replay(samples.rig, hypotheses);
    const comparisons = samples.references.map((given, index) => {
      const reference = replay.undo(given);
      const { rig, skinned } = predict(replay, reference);
      const kept = skinned.map(({ positions, normals }) => ({
        positions: positions.slice(),
        normals: normals?.slice(),
      }));
      const vertices = kept.reduce((sum, { positions }) => sum + positions.length / 3, 0);
      samples.meter.spent += 2 * replay.state.bases.at.length + vertices / VERTICES_PER_BONE + 20 * kept.length;
      const pose = index + 1 < samples.references.length ? copyPose(replay) : replay.pose;
      return comparePose(samples, reference, { rig, pose, skinned: kept });
    });
    return new HypothesisResult(samples, hypotheses, [], comparisons);
  }

  /** This result with one more convention undone. Nothing is posed again. */
  undoing(hypothesis: Hypothesis): HypothesisResult {
    const comparisons = this.comparisons.map(({ reference, prediction }) =>
      comparePose(this.samples, hypothesis.undo?.(reference, prediction.rig) ?? reference, prediction),
    );
    return new HypothesisResult(this.samples, this.chosen, [...this.fitted, hypothesis], comparisons);
  }

  /** All its mistakes, in the order in which they are made. */
  get hypotheses(): Hypothesis[] {
    return [...inOrder(this.chosen), ...this.fitted];
  }

  /** The samples with only the pose that this result gets most wrong. */
  get worstPose(): SampleSet {
    const index = this.comparisons.findIndex(({ distances }) => distances.includes(this.worst));
    return { ...this.samples, references: [this.samples.references[Math.max(0, index)]] };
  }

  get isExact(): boolean {
    return this.worst <= this.samples.tolerance;
  }

  /** Some of the values that are still wrong, spread over the sample. */
  get wrongValues(): readonly WrongValue[] {
    this.#wrongValues ??= this.comparisons.flatMap((comparison) => wrongValuesOf(comparison, this.samples.tolerance));
    return this.#wrongValues;
  }

  /** The kinds of value that are right already, or all but. A fitted convention leaves them alone. */
  get rightKinds(): Set<ValueKind> {
    const worstOf = new Map<ValueKind, number>();
    for (const { reference, distances } of this.comparisons) {
      const { bones, objects } = reference;
      for (const [at, distance] of distances.entries()) {
        const kind = bones[at]?.output ?? (at < bones.length + objects.length ? "object" : "mesh");
        worstOf.set(kind, Math.max(distance, worstOf.get(kind) ?? 0));
      }
    }
    const slight = Math.max(this.samples.tolerance, Math.min(this.worst, this.samples.rotationRadius) / 100);
    return new Set([...worstOf].flatMap(([kind, worst]) => (worst <= slight ? [kind] : [])));
  }
}
