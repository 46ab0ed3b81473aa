import { refuse } from "../../../core/issues/refusal.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { NONE, type Skeleton } from "../../../core/model/skeleton.js";

/** Each mesh keeps matrices for every bone or B-Bone joint that can move it, so a small body could ask for gigabytes. */
const MOST_PAIRS = 500_000;

export function checkSkinSize(meshes: readonly Mesh[], { bones, deforms }: Skeleton): void {
  const joints = bones.map(
    ({ bbone_segments = 1 }, bone) => deforms[bone] * (bbone_segments > 1 ? bbone_segments + 1 : 1),
  );
  const ofAllBones = joints.reduce((sum, count) => sum + count, 0);
  let pairs = 0;
  for (const { modifier, weights, groupBones } of meshes) {
    if (modifier?.usesEnvelopes) pairs += ofAllBones;
    const isUsed = new Uint8Array(groupBones.length);
    for (let i = 0; i < weights.groups.length; i++) isUsed[weights.groups[i]] = 1;
    for (const [group, bone] of groupBones.entries()) if (isUsed[group] && bone !== NONE) pairs += joints[bone];
  }
  if (pairs <= MOST_PAIRS) return;
  const message = `There are ${pairs} pairs of a mesh and a bone or B-Bone joint that can move it; the limit is ${MOST_PAIRS}.`;
  refuse("LIMIT_EXCEEDED", `${message} Join the meshes, or send them in several requests.`, { pointer: "/meshes" });
}
