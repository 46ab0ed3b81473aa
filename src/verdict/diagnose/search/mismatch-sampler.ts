import type { Motion } from "../../../core/model/motion.js";
import { referenceAt } from "../mismatch.js";
import type { Stages } from "../mistakes/mistake.js";
import { Replay } from "../mistakes/replay.js";
import type { Problem } from "../problem.js";
import type { SampleSet } from "./hypothesis-result.js";
import { type PoseSample, samplePose, spreadWithin, thin, type WorkMeter } from "./sample-set.js";

/** Draws a sample of a mismatch. Each call adds the poses and vertices that are still unexplained. */
export class MismatchSampler {
  readonly #sampled: PoseSample[] = [];

  constructor(
    private readonly problem: Problem,
    private readonly meshes: readonly number[],
    private readonly meter: WorkMeter,
  ) {}

  /** `errors` has the error that the mistakes leave in each pose, by the pose's index. */
  sample(mistakes: readonly Stages[], errors: ReadonlyMap<number, number>): SampleSet {
    const { problem, meshes, meter } = this;
    const { rig, mismatch, tolerance, rotationRadius } = problem;
    const errorAt = (pose: number): number => errors.get(pose) ?? 0;
    const poses = [...errors.keys()].sort((a, b) => a - b);
    const wrong = poses.filter((pose) => errorAt(pose) > tolerance);
    const worstOfMotion = new Map<Motion | undefined, number>();
    for (const pose of wrong.toSorted((a, b) => errorAt(b) - errorAt(a))) {
      const { motion } = mismatch.moments[pose];
      if (!worstOfMotion.has(motion)) worstOfMotion.set(motion, pose);
    }
    const chosen = new Set([
      ...[...worstOfMotion.values()].slice(0, 2),
      ...spreadWithin(wrong, 3),
      ...spreadWithin(poses, 3),
    ]);
    const replay = new Replay(rig, mistakes);
    const added = [...chosen]
      .slice(0, this.#sampled.length === 0 ? 4 : 2)
      .map((pose) => samplePose(referenceAt(mismatch, pose, meshes), replay, rotationRadius, tolerance));
    this.#sampled.unshift(...added);
    return { ...thin(rig, this.#sampled), problem, rotationRadius, tolerance, meter };
  }
}
