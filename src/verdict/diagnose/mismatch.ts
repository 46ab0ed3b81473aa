// What the comparison found, and its division into parts that are diagnosed on their own.

import type { Moment, Motion } from "../../core/model/motion.js";
import type { Reference, References } from "../../core/model/reference.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";

/** The largest distances that the tolerance judged in one pose. */
interface PartErrors {
  /** Of the bones and the objects. */
  readonly skeleton: number;
  /** By the mesh's index in the rig. A mesh that was not compared has 0. */
  readonly meshes: readonly number[];
}

/** The three lists are in step, with one entry for each pose that was compared. */
export interface Mismatch {
  readonly references: References;
  readonly moments: readonly Moment[];
  readonly errors: readonly PartErrors[];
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

export const errorOf = ({ skeleton, meshes }: PartErrors, mesh: number): number =>
  mesh === NONE ? skeleton : (meshes[mesh] ?? 0);

export function posesByMotion({ moments }: Mismatch): Map<Motion | undefined, number[]> {
  const byMotion = new Map<Motion | undefined, number[]>();
  for (const [pose, { motion }] of moments.entries()) {
    if (!byMotion.has(motion)) byMotion.set(motion, []);
    byMotion.get(motion)?.push(pose);
  }
  return byMotion;
}

/** The parts whose error is over the tolerance, the worst first. */
export function wrongParts(mismatch: Mismatch, meshCount: number, tolerance: number): Part[] {
  const meshes = [NONE, ...Array(meshCount).keys()];
  const parts = [...posesByMotion(mismatch)].flatMap(([motion, poses]) =>
    meshes.map((mesh): Part => {
      const errorAt = (pose: number): number => errorOf(mismatch.errors[pose], mesh);
      const worstPose = poses.reduce((worst, pose) => (errorAt(pose) > errorAt(worst) ? pose : worst));
      return { motion, mesh, poses, error: errorAt(worstPose), worstPose };
    }),
  );
  return parts.filter(({ error }) => error > tolerance).sort((a, b) => b.error - a.error);
}

/** One pose's reference, with its bones and objects and only the meshes asked for. */
export function referenceAt({ references }: Mismatch, pose: number, meshes: readonly number[]): Reference {
  const reference = references.at(pose) as Reference;
  const given = reference.meshes.filter(({ positions, normals, bounds }) => positions ?? normals ?? bounds);
  return { ...reference, meshes: given.filter(({ mesh }) => meshes.includes(mesh)) };
}
