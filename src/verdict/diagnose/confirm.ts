// Holds hypotheses that fit a sample to whole meshes and whole actions, and measures the share of each.
import { createMatrix, type Mat4 } from "../../core/math/matrix.js";
import type { Moment } from "../../core/model/motion.js";
import type { Reference } from "../../core/model/reference.js";
import { NONE } from "../../core/model/skeleton.js";
import { type Part, referenceAt } from "./mismatch.js";
import { boneToParent } from "./mistakes/pose-edits.js";
import { Replay } from "./mistakes/replay.js";
import type { Problem } from "./problem.js";
import { poseDistance, predict, valuesIn, valuesInMesh } from "./search/distances.js";
import type { Hypothesis } from "./search/hypothesis.js";
import { Tally } from "./search/proof.js";

/** The bones and objects whose transforms a hypothesis changes in one action. A bone counts where a change starts. */
interface Changed {
  readonly bones: Set<number>;
  readonly objects: Set<number>;
}

/** What one hypothesis accounts for in one part. */
export interface Share {
  readonly hypothesis: Hypothesis;
  readonly changed: Changed;
  readonly tally: Tally;
  /** The most that it takes off the error of any one value, and where that is. */
  error: number;
  place: { moment: Moment; bone?: number; vertex?: number };
}

/** How far some hypotheses reproduce one part. */
export interface Explanation {
  readonly part: Part;
  /** Those that this part bears out. */
  shares: Share[];
  residual: number;
}

const differ = (a: Mat4, b: Mat4): boolean =>
  a.some((value, i) => Math.abs(value - b[i]) > 1e-4 * (1 + Math.abs(value)));

const [ours, theirs] = [createMatrix(), createMatrix()];

function noteChanges({ bones, objects }: Changed, made: Replay, omitted: Replay): void {
  for (let bone = 0; bone < made.rig.skeleton.count; bone++) {
    if (!bones.has(bone) && differ(boneToParent(ours, made, bone), boneToParent(theirs, omitted, bone)))
      bones.add(bone);
  }
  for (const [object, matrix] of made.pose.objectToWorld.at.entries()) {
    if (differ(matrix, omitted.pose.objectToWorld.at[object])) objects.add(object);
  }
}

/** A run of a pose's distances that belong to one part. */
interface Run {
  readonly start: number;
  readonly end: number;
  /** Names the value at a place in the run. */
  placeOf(index: number): { bone?: number; vertex?: number };
}

function runsOf({ bones, objects, meshes }: Reference, mesh: number): Run[] {
  let end = bones.length + objects.length;
  if (mesh === NONE) return [{ start: 0, end, placeOf: (index) => ({ bone: bones[index]?.bone }) }];
  return meshes.flatMap((given): Run[] => {
    const start = end;
    end += valuesInMesh(given);
    const points = end - start - (given.bounds ? 1 : 0);
    const placeOf = (index: number) => (index < points ? { vertex: given.vertices?.[index] ?? index } : {});
    return given.mesh === mesh ? [{ start, end, placeOf }] : [];
  });
}

function addToShare(share: Share, run: Run, moment: Moment, before: Float64Array, after: Float64Array): void {
  let worst = NONE;
  for (let at = run.start; at < run.end; at++) {
    share.tally.add(before[at], after[at]);
    const removed = before[at] - after[at];
    if (!(removed > share.error && removed < Infinity)) continue;
    share.error = removed;
    worst = at;
  }
  if (worst !== NONE) share.place = { moment, ...run.placeOf(worst - run.start) };
}

/** One set of hypotheses, made on the whole rig. */
export class Confirmation {
  /** The error that is left in each pose that was examined, by the pose's index. */
  readonly errors = new Map<number, number>();
  readonly #made: Replay;
  /** For each hypothesis, a replay of all the others. */
  readonly #omitting: Replay[];
  #buffers = [new Float64Array(), new Float64Array()];

  constructor(
    private readonly problem: Problem,
    private readonly hypotheses: readonly Hypothesis[],
  ) {
    this.#made = new Replay(problem.rig, hypotheses);
    this.#omitting = hypotheses.map((_, index) => new Replay(problem.rig, hypotheses.toSpliced(index, 1)));
  }

  /** The explanations of those parts that bear out at least one hypothesis. */
  explain(parts: readonly Part[]): Explanation[] {
    const motions = new Set(parts.map(({ motion }) => motion));
    return [...motions].flatMap((motion) => this.#explainAction(parts.filter((part) => part.motion === motion)));
  }

  #explainAction(parts: readonly Part[]): Explanation[] {
    const { tolerance } = this.problem;
    const changes = this.hypotheses.map((): Changed => ({ bones: new Set(), objects: new Set() }));
    const explanations = parts.map((part): Explanation => {
      const shares = this.hypotheses.map((hypothesis, index): Share => {
        return { hypothesis, changed: changes[index], tally: new Tally(tolerance), error: 0, place: { moment: {} } };
      });
      return { part, shares, residual: 0 };
    });

    const examined = new Set(parts.map(({ worstPose }) => worstPose));
    for (const pose of examined) this.#examine(pose, explanations);
    const isPromising = ({ residual, shares }: Explanation): boolean =>
      residual <= tolerance || shares.some(({ tally }) => tally.explained > 0);
    if (!explanations.some(isPromising)) return [];

    for (const pose of parts[0].poses) if (!examined.has(pose)) this.#examine(pose, explanations);
    for (const explanation of explanations) {
      // Another mistake may make things worse where this one is left out, but no share exceeds the whole.
      for (const share of explanation.shares) share.error = Math.min(share.error, explanation.part.error);
      explanation.shares = provenShares(explanation, tolerance);
    }
    return explanations.filter(({ shares, residual }) => shares.length > 0 && residual < Infinity);
  }

  #examine(pose: number, explanations: readonly Explanation[]): void {
    const reference = referenceAt(
      this.problem.mismatch,
      pose,
      explanations.map(({ part }) => part.mesh),
    );
    const count = valuesIn(reference);
    if (this.#buffers[0].length < count) this.#buffers = this.#buffers.map(() => new Float64Array(count));
    const [before, after] = this.#buffers;
    const runs = explanations.map(({ part }) => runsOf(reference, part.mesh));

    this.#measure(this.#made, reference, after);
    let worst = 0;
    for (const [index, explanation] of explanations.entries()) {
      let residual = 0;
      for (const { start, end } of runs[index])
        for (let at = start; at < end; at++) residual = Math.max(residual, after[at]);
      if (Number.isNaN(residual)) residual = Infinity;
      explanation.residual = Math.max(explanation.residual, residual);
      worst = Math.max(worst, residual);
    }
    this.errors.set(pose, worst);

    for (const [hypothesis, omitting] of this.#omitting.entries()) {
      this.#measure(omitting, reference, before);
      const { changed } = explanations[0].shares[hypothesis];
      noteChanges(changed, this.#made, omitting);
      for (const [index, { shares }] of explanations.entries()) {
        for (const run of runs[index]) addToShare(shares[hypothesis], run, reference.moment, before, after);
      }
    }
  }

  #measure(replay: Replay, given: Reference, distances: Float64Array): void {
    const reference = replay.undo(given);
    poseDistance(predict(replay, reference), reference, this.problem.rotationRadius, distances.fill(0));
  }
}

/** A part that is reproduced bears out the hypotheses that it needs. Any other bears out those that are shown in it. */
function provenShares({ shares, residual }: Explanation, tolerance: number): Share[] {
  if (residual > tolerance) return shares.filter(({ tally }) => tally.isShown);
  const needed = shares.filter(({ tally }) => tally.worstBefore > tolerance);
  // Where either of two would do alone, neither is needed.
  return needed.length > 0 ? needed : shares.filter(({ error }) => error > 0);
}
