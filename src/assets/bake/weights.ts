import type { JointWeights } from "./scene.js";

/** Edits a vertex's joints, of which `weights` has the weights by joint. They arrive heaviest first. */
export type VertexEdit = (joints: number[], weights: Float64Array, vertex: number) => void;

/** New weights in which each joint is named once and counts, after `jointOf` has renumbered it and `edit` has run. */
export function rewriteWeights(
  given: JointWeights,
  jointCount: number,
  jointOf: (joint: number) => number,
  edit?: VertexEdit,
): JointWeights {
  const offsets = new Uint32Array(given.offsets.length);
  const joints = new Uint32Array(given.joints.length);
  const weights = new Float32Array(given.joints.length);
  const byJoint = new Float64Array(jointCount);
  const heaviestFirst = (a: number, b: number): number => byJoint[b] - byJoint[a];
  const held: number[] = [];
  let count = 0;
  for (let vertex = 0; vertex + 1 < offsets.length; vertex++) {
    held.length = 0;
    for (let i = given.offsets[vertex]; i < given.offsets[vertex + 1]; i++) {
      if (!(given.weights[i] > 0)) continue;
      const joint = jointOf(given.joints[i]);
      if (byJoint[joint] === 0) held.push(joint);
      byJoint[joint] += given.weights[i];
    }
    held.sort(heaviestFirst);
    edit?.(held, byJoint, vertex);
    let total = 0;
    for (const joint of held) total += byJoint[joint];
    for (const joint of held) {
      joints[count] = joint;
      weights[count++] = byJoint[joint] / total;
    }
    for (let i = given.offsets[vertex]; i < given.offsets[vertex + 1]; i++) byJoint[jointOf(given.joints[i])] = 0;
    offsets[vertex + 1] = count;
  }
  return { offsets, joints: joints.slice(0, count), weights: weights.slice(0, count) };
}

export function mostInfluences({ offsets }: JointWeights): number {
  let most = 0;
  for (let vertex = 1; vertex < offsets.length; vertex++) most = Math.max(most, offsets[vertex] - offsets[vertex - 1]);
  return most;
}
