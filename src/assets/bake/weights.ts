// A skin's weights, one vertex at a time.

import type { JointWeights } from "./scene.js";

export type Influence = readonly [joint: number, weight: number];

export function influencesOf({ offsets, joints, weights }: JointWeights, vertex: number): Influence[] {
  const list: Influence[] = [];
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) list.push([joints[i], weights[i]]);
  return list;
}

/** Packs the `most` heaviest influences of each vertex, with each joint named once, and scaled to sum to 1. */
export function packWeights(
  vertexCount: number,
  most: number,
  listOf: (vertex: number) => readonly Influence[],
): JointWeights {
  const offsets = new Uint32Array(vertexCount + 1);
  const joints: number[] = [];
  const weights: number[] = [];
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    const sums: [joint: number, weight: number][] = [];
    for (const [joint, weight] of listOf(vertex)) {
      const earlier = sums.find((sum) => sum[0] === joint);
      if (earlier) earlier[1] += weight;
      else if (weight > 0) sums.push([joint, weight]);
    }
    const kept = sums.sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, most);
    const total = kept.reduce((sum, [, weight]) => sum + weight, 0);
    for (const [joint, weight] of kept) {
      joints.push(joint);
      weights.push(weight / total);
    }
    offsets[vertex + 1] = joints.length;
  }
  return { offsets, joints: Uint32Array.from(joints), weights: Float32Array.from(weights) };
}

/** New weights from each vertex's old ones, which `edit` gets heaviest first. */
export const editWeights = (given: JointWeights, edit: (list: Influence[]) => readonly Influence[]): JointWeights =>
  packWeights(given.offsets.length - 1, Infinity, (vertex) => edit(influencesOf(given, vertex)));

/** Gives every vertex to one joint. */
export function wholly(joint: number, vertexCount: number): JointWeights {
  const offsets = Uint32Array.from({ length: vertexCount + 1 }, (_, vertex) => vertex);
  return { offsets, joints: new Uint32Array(vertexCount).fill(joint), weights: new Float32Array(vertexCount).fill(1) };
}

/** Whether two skins give a vertex the same weights, but for rounding. */
export function isSameVertex(a: JointWeights, b: JointWeights, vertex: number): boolean {
  const [ours, theirs] = [influencesOf(a, vertex), influencesOf(b, vertex)];
  const isShared = ([joint, weight]: Influence): boolean =>
    theirs.some((other) => other[0] === joint && Math.abs(other[1] - weight) < 1e-6);
  return ours.length === theirs.length && ours.every(isShared);
}

export const mostInfluences = ({ offsets }: JointWeights): number =>
  offsets.reduce((most, end, at) => Math.max(most, at && end - offsets[at - 1]), 0);
