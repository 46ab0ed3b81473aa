// How far each value of a reference is from what some mistakes would give.

import { IDENTITY } from "../../../core/math/matrix.js";
import type { Reference, ReferenceMesh } from "../../../core/model/reference.js";
import { boundsDistance, pointsDifference } from "../../../runtime/compare/differences.js";
import {
  boneDistance,
  objectDifference,
  type Posed,
  spaceToWorldOf,
} from "../../../runtime/compare/pose-differences.js";
import type { SkinnedMesh } from "../../../runtime/skin/skinner.js";
import type { Replay } from "../mistakes/replay.js";

/** Our side of a reference. `skinned` is in step with the reference's meshes. */
export interface Prediction extends Posed {
  readonly skinned: readonly Pick<SkinnedMesh, "positions" | "normals">[];
}

/** The result lasts until the replay's next pose. */
export function predict(replay: Replay, { moment, meshes, space }: Reference): Prediction {
  replay.evaluate(moment);
  const skinned = meshes.map(({ mesh, normals }) => replay.skin(mesh, space, normals !== undefined));
  return { rig: replay.rig, pose: replay.pose, skinned };
}

const pointCount = ({ positions, normals }: ReferenceMesh): number => ((positions ?? normals)?.length ?? 0) / 3;

/** How many distances a mesh has: one a point, its position's or its normal's, and one for its bounds. */
export const valuesInMesh = (given: ReferenceMesh): number => pointCount(given) + (given.bounds ? 1 : 0);

export const valuesIn = ({ bones, objects, meshes }: Reference): number =>
  meshes.reduce((sum, given) => sum + valuesInMesh(given), bones.length + objects.length);

/** The largest distance in one of the reference's meshes. `each` receives them all. */
export function meshDistance(
  prediction: Prediction,
  reference: Reference,
  index: number,
  rotationRadius: number,
  each?: Float64Array,
): number {
  const given = reference.meshes[index];
  const { positions, normals, bounds, vertices } = given;
  const own = prediction.skinned[index];
  const toWorld = spaceToWorldOf(prediction, reference.space, given.mesh);
  let worst = positions ? pointsDifference(own.positions, positions, toWorld, 0, vertices, each).distance : 0;
  if (normals && own.normals) {
    const turns = each && new Float64Array(pointCount(given));
    worst = Math.max(
      worst,
      rotationRadius * pointsDifference(own.normals, normals, IDENTITY, 0, vertices, turns).distance,
    );
    if (each && turns) for (const [i, turn] of turns.entries()) each[i] = Math.max(each[i], rotationRadius * turn);
  }
  if (!bounds) return worst;
  const ofBounds = boundsDistance(own.positions, bounds, toWorld);
  if (each) each[pointCount(given)] = ofBounds;
  return Math.max(worst, ofBounds);
}

/** The largest distance, infinite for NaN. `each` receives the bones', then the objects', then each mesh's. */
export function poseDistance(
  prediction: Prediction,
  reference: Reference,
  rotationRadius: number,
  each?: Float64Array,
): number {
  let worst = 0;
  let at = 0;
  const take = (distance: number): void => {
    worst = Math.max(worst, distance);
    if (each) each[at++] = distance;
  };
  for (const given of reference.bones) take(boneDistance(prediction, given, rotationRadius));
  for (const given of reference.objects) take(objectDifference(prediction, given, rotationRadius).distance);
  for (const [index, given] of reference.meshes.entries()) {
    worst = Math.max(worst, meshDistance(prediction, reference, index, rotationRadius, each?.subarray(at)));
    at += valuesInMesh(given);
  }
  return Number.isNaN(worst) ? Infinity : worst;
}
