// What the comparison found, and its division into parts that are diagnosed on their own.
import { groupBy } from "../../core/math/lists.js";
import type { Moment, Motion } from "../../core/model/motion.js";
import { oncePer } from "../../core/model/once-per.js";
import type { Reference, References } from "../../core/model/reference.js";
import { NONE } from "../../core/model/skeleton.js";
import type { PoseErrors } from "../../runtime/compare/comparison.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";

/** The three lists are in step, with one entry for each pose that was compared. */
export interface Mismatch {
  readonly references: References;
  readonly moments: readonly Moment[];
  readonly errors: readonly Pick<PoseErrors, "skeleton" | "meshes">[];
}

/** One mesh in one action, or the bones and objects in one action. */
export interface Part {
  /** Undefined for the rig's own pose. */
  readonly motion: Motion | undefined;
  /** The mesh's index, or NONE for the bones and objects. */
  readonly mesh: number;
  /** The indices of the action's poses in the mismatch. */
  readonly poses: readonly number[];
  readonly error: number;
  readonly worstPose: number;
}

/** Rounding to float32 alone gives errors near this share of the rig's size. No cause is looked for below it. */
const ROUNDING = 5e-6;

export const leastDiagnosed = ({ tolerance, size }: Tolerances): number => Math.max(tolerance, ROUNDING * size, 1e-7);

/** Many small differences add up along a chain of joints, so one counts from this share of the tolerance. */
export const leastOf = ({ tolerance }: Tolerances): number => tolerance / 30;

export const errorOf = ({ errors }: Mismatch, pose: number, mesh: number): number =>
  mesh === NONE ? errors[pose].skeleton : (errors[pose].meshes[mesh] ?? 0);

export const largest = (values: Iterable<number>): number => [...values].reduce((a, b) => Math.max(a, b), 0);

/** The middle items of `most` equal stretches. An action's first and last poses are often the rest, which shows little. */
export function spreadWithin<Item>(items: ArrayLike<Item>, most: number): Item[] {
  const count = Math.min(most, items.length);
  return Array.from({ length: count }, (_, i) => items[Math.floor(((i + 0.5) * items.length) / count)]);
}

const posesByMotion = oncePer(({ moments }: Mismatch) => groupBy(moments.keys(), (pose) => moments[pose].motion));

/** Up to `most` of the poses in which a motion was compared. */
export const posesOf = (mismatch: Mismatch, motion: Motion, most: number): number[] =>
  spreadWithin(posesByMotion(mismatch).get(motion) ?? [], most);

/** The parts whose error is over the tolerance, the worst first. */
export function wrongParts(mismatch: Mismatch, meshCount: number, tolerance: number): Part[] {
  const parts = [...posesByMotion(mismatch)].flatMap(([motion, poses]) =>
    [NONE, ...Array(meshCount).keys()].map((mesh): Part => {
      const errorAt = (pose: number): number => errorOf(mismatch, pose, mesh);
      const worstPose = poses.reduce((worst, pose) => (errorAt(pose) > errorAt(worst) ? pose : worst));
      return { motion, mesh, poses, error: errorAt(worstPose), worstPose };
    }),
  );
  return parts.filter(({ error }) => error > tolerance).sort((a, b) => b.error - a.error);
}

/** One pose's reference, with only the meshes asked for. It has its bones and objects if NONE is among them. */
export function referenceAt({ references }: Mismatch, pose: number, parts: readonly number[]): Reference {
  const reference = references.at(pose) as Reference;
  const given = reference.meshes.filter(({ positions, normals, bounds }) => positions ?? normals ?? bounds);
  const meshes = given.filter(({ mesh }) => parts.includes(mesh));
  return parts.includes(NONE) ? { ...reference, meshes } : { ...reference, bones: [], objects: [], meshes };
}
