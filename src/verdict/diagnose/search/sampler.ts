// Draws a few poses and vertices on which mistakes can be tried quickly.

import { groupBy } from "../../../core/math/lists.js";
import { gatherPoints } from "../../../core/math/points.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { ReferenceMesh } from "../../../core/model/reference.js";
import { NONE } from "../../../core/model/skeleton.js";
import { wholeOffsets } from "../../../runtime/skin/shape-keys.js";
import { weightsOf } from "../../../runtime/skin/vertex-weights.js";
import { errorOf, referenceAt, spreadWithin } from "../mismatch.js";
import { Replay } from "../mistakes/replay.js";
import { compare, type Hypothesis, pointCount, type Sample, type SearchInput } from "./trial.js";

const MESHES_PER_POSE = 4;
const POINTS_PER_KIND = 6;

/** The worst point of each stretch of the mesh, and points spread over the wrong ones and over all. */
function choosePoints(distances: Float64Array, tolerance: number): number[] {
  const worst: number[] = [];
  const all = new Uint32Array(distances.length).map((_, point) => point);
  for (const point of all) {
    const stretch = Math.floor((point * POINTS_PER_KIND) / all.length);
    if (!(distances[point] <= distances[worst[stretch]])) worst[stretch] = point;
  }
  const wrong = all.filter((point) => distances[point] > tolerance);
  return [...worst.flat(), ...spreadWithin(wrong, 2 * POINTS_PER_KIND), ...spreadWithin(all, 2 * POINTS_PER_KIND)];
}

function thinned(mesh: Mesh, vertices: readonly number[]): Mesh {
  const shapeKeys = mesh.shapeKeys.map((key) => {
    const vectors = gatherPoints(wholeOffsets(mesh, { ...key, group: NONE }), vertices);
    return { ...key, offsets: { vertices: Uint32Array.from(vertices.keys()), vectors } };
  });
  const [positions, weights] = [gatherPoints(mesh.positions, vertices), weightsOf(mesh.weights, vertices)];
  const normals = mesh.normals && gatherPoints(mesh.normals, vertices);
  return { ...mesh, vertexCount: vertices.length, positions, normals, weights, shapeKeys };
}

/** Each call adds poses and vertices that the hypotheses leave wrong. `errors` has what they leave in each pose. */
export function samplerOf(problem: SearchInput, meshes: readonly number[], budget: Sample["budget"]) {
  const { rig, mismatch, tolerance, rotationRadius } = problem;
  const poses: number[] = [];
  const picked = new Map<number, Set<number>>();
  // Bounds take every vertex. They are kept only where the mesh has nothing else to go by.
  const whole = new Set<number>();

  const pickVertices = (replay: Replay, pose: number): void => {
    const worstFirst = meshes.toSorted((a, b) => errorOf(mismatch, pose, b) - errorOf(mismatch, pose, a));
    const reference = referenceAt(mismatch, pose, worstFirst.slice(0, MESHES_PER_POSE));
    replay.evaluate(reference.moment);
    for (const given of reference.meshes) {
      if (pointCount(given) === 0) whole.add(given.mesh);
      const points = { ...reference, meshes: [{ ...given, bounds: undefined }] };
      const { distances } = compare(replay, points, rotationRadius);
      picked.set(given.mesh, new Set([...(picked.get(given.mesh) ?? []), ...choosePoints(distances, tolerance)]));
    }
  };

  return (hypotheses: readonly Hypothesis[], errors: ReadonlyMap<number, number>): Sample => {
    const errorAt = (pose: number): number => errors.get(pose) ?? 0;
    const all = [...errors.keys()];
    const wrong = all.filter((pose) => errorAt(pose) > tolerance);
    const worstFirst = wrong.toSorted((a, b) => errorAt(b) - errorAt(a));
    const worst = [...groupBy(worstFirst, (pose) => mismatch.moments[pose].motion).values()].map(([pose]) => pose);
    const candidates = new Set([...worst.slice(0, 2), ...spreadWithin(wrong, 3), ...spreadWithin(all, 3)]);
    const added = [...candidates].slice(0, poses.length > 0 ? 2 : 4);
    const replay = new Replay(rig, hypotheses);
    for (const pose of added) pickVertices(replay, pose);
    poses.unshift(...added);

    const verticesOf = (mesh: number): number[] => [...(picked.get(mesh) ?? [])];
    const thinValues = (given: ReferenceMesh): ReferenceMesh => {
      const { mesh, positions, normals } = given;
      const gather = (points?: ArrayLike<number>) => points && gatherPoints(points, verticesOf(mesh));
      return whole.has(mesh) ? given : { mesh, positions: gather(positions), normals: gather(normals) };
    };
    const references = [...new Set(poses)].map((pose) => {
      const reference = referenceAt(mismatch, pose, [NONE, ...picked.keys()]);
      const usable = reference.meshes.filter((given) => whole.has(given.mesh) || pointCount(given) > 0);
      return { ...reference, meshes: usable.map(thinValues) };
    });
    const few = rig.meshes.map((mesh, index) => (whole.has(index) ? mesh : thinned(mesh, verticesOf(index))));
    return { ...problem, rig: { ...rig, meshes: few }, references, budget };
  };
}
