// A few poses and vertices on which mistakes can be tried quickly.

import { gatherPoints } from "../../../core/math/points.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Reference, ReferenceMesh } from "../../../core/model/reference.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { wholeOffsets } from "../../../runtime/skin/shape-keys.js";
import { weightsOf } from "../../../runtime/skin/vertex-weights.js";
import type { Replay } from "../mistakes/replay.js";
import { meshDistance, predict, valuesInMesh } from "./distances.js";

const MESHES_PER_POSE = 4;
const POINTS_PER_KIND = 12;

/** Counts the work of a search, in bones posed or compared. */
export interface WorkMeter {
  spent: number;
  readonly limit: number;
}

/** A reference, and for some of its meshes, by their place in it, the points to keep. */
export interface PoseSample {
  readonly reference: Reference;
  readonly points: ReadonlyMap<number, readonly number[]>;
}

/** The middle items of `most` equal stretches. An action's first and last poses are often the rest, which shows little. */
export function spreadWithin<Item>(items: ArrayLike<Item>, most: number): Item[] {
  const count = Math.min(most, items.length);
  return Array.from({ length: count }, (_, i) => items[Math.floor(((i + 0.5) * items.length) / count)]);
}

/** The worst point of each stretch of the mesh, and points spread over the wrong ones and over all. */
function choosePoints(distances: Float64Array, tolerance: number): number[] {
  const worst: number[] = [];
  const wrong = new Uint32Array(distances.length);
  let wrongCount = 0;
  for (let point = 0; point < distances.length; point++) {
    const stretch = Math.floor((point * POINTS_PER_KIND) / distances.length);
    if (worst[stretch] === undefined || distances[point] > distances[worst[stretch]]) worst[stretch] = point;
    if (distances[point] > tolerance) wrong[wrongCount++] = point;
  }
  const evenly = worst.map((_, stretch) => Math.floor((stretch * distances.length) / POINTS_PER_KIND));
  return [
    ...new Set([...worst.flat(), ...spreadWithin(wrong.subarray(0, wrongCount), POINTS_PER_KIND), ...evenly.flat()]),
  ];
}

/** Keeps what the replay gets most wrong. */
export function samplePose(
  reference: Reference,
  replay: Replay,
  rotationRadius: number,
  tolerance: number,
): PoseSample {
  const undone = replay.undo(reference);
  const prediction = predict(replay, undone);
  const meshes = reference.meshes.map((given, index) => {
    const distances = new Float64Array(valuesInMesh(given));
    const worst = meshDistance(prediction, undone, index, rotationRadius, distances);
    return { index, worst, distances: given.bounds ? distances.subarray(0, -1) : distances };
  });
  const worstFirst = meshes.sort((a, b) => b.worst - a.worst).slice(0, MESHES_PER_POSE);
  return {
    reference,
    points: new Map(worstFirst.map(({ index, distances }) => [index, choosePoints(distances, tolerance)])),
  };
}

function thinMesh(mesh: Mesh, vertices: readonly number[]): Mesh {
  return {
    ...mesh,
    vertexCount: vertices.length,
    positions: gatherPoints(mesh.positions, vertices),
    normals: mesh.normals && gatherPoints(mesh.normals, vertices),
    weights: weightsOf(mesh.weights, vertices),
    shapeKeys: mesh.shapeKeys.map((key) => ({
      ...key,
      offsets: {
        vertices: Uint32Array.from(vertices.keys()),
        vectors: gatherPoints(wholeOffsets(mesh, { ...key, group: NONE }), vertices),
      },
    })),
  };
}

/** The rig with only the picked vertices, and the references with only the picked points. */
export function thin(rig: Rig, picks: readonly PoseSample[]): { rig: Rig; references: Reference[] } {
  // Bounds take every vertex. They are kept only where the mesh has nothing else to go by.
  const isOnlyBounds = ({ positions, normals, bounds }: ReferenceMesh): boolean => !positions && !normals && !!bounds;
  const whole = new Set(
    picks.flatMap(({ reference }) => reference.meshes.filter(isOnlyBounds).map(({ mesh }) => mesh)),
  );
  const kept = rig.meshes.map(() => new Map<number, number>());
  const keep = (mesh: number, vertex: number): number => {
    if (!kept[mesh].has(vertex)) kept[mesh].set(vertex, whole.has(mesh) ? vertex : kept[mesh].size);
    return kept[mesh].get(vertex) as number;
  };
  const thinValues = (given: ReferenceMesh, points: readonly number[]): ReferenceMesh => ({
    mesh: given.mesh,
    positions: given.positions && gatherPoints(given.positions, points),
    normals: given.normals && gatherPoints(given.normals, points),
    bounds: isOnlyBounds(given) ? given.bounds : undefined,
    vertices: Uint32Array.from(points, (point) => keep(given.mesh, given.vertices?.[point] ?? point)),
  });
  const references = picks.map(({ reference, points }) => ({
    ...reference,
    meshes: [...points].map(([index, some]) => thinValues(reference.meshes[index], some)),
  }));
  const meshes = rig.meshes.map((mesh, index) => (whole.has(index) ? mesh : thinMesh(mesh, [...kept[index].keys()])));
  return { rig: { ...rig, meshes }, references };
}
