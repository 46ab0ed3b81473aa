// A mesh's weights as the source has them and as the file has them, both by the joints of the file's skin.

import { type BoundMesh, bindMesh } from "../../assets/bake/binding.js";
import type { JointWeights } from "../../assets/bake/scene.js";
import { type Influence, influencesOf, packWeights } from "../../assets/bake/weights.js";
import type { Mesh } from "../../core/model/mesh.js";
import { NONE } from "../../core/model/skeleton.js";
import { restPose } from "../../runtime/pose/rest.js";
import type { Goals, MeshGoal } from "./goals.js";

export const boundSource = ({ source, segments }: Goals, mesh: Mesh): BoundMesh =>
  bindMesh(
    source,
    mesh,
    restPose(source),
    { isRigid: false },
    new Map([...source.bendyBones].filter(([bone]) => segments.has(bone))),
  );

/** A mesh without a skin follows its node, which counts as joint 0. */
export function storedInfluences({ weights, inverseBinds }: Mesh, vertex: number): Influence[] {
  if (!inverseBinds) return [[0, 1]];
  return influencesOf({ offsets: weights.offsets, joints: weights.groups, weights: weights.values }, vertex);
}

/** `joints` are the skin's nodes. A vertex for which the source has no weights keeps its own. */
export function paintedWeights(goals: Goals, { parts }: MeshGoal, mesh: Mesh, joints: readonly number[]): JointWeights {
  const indexOf = new Map<number | undefined, number>(joints.map((node, index) => [node, index]));
  const known = new Set([
    ...Array.from(goals.joints.values(), ({ node }) => node),
    ...[...goals.segments.values()].flat(),
  ]);
  // Exporters add a joint for the vertices that no bone moves.
  const neutral = joints.findIndex((node) => !known.has(node));
  const lists = new Array<Influence[] | undefined>(mesh.vertexCount);
  for (const { source, own, partners } of parts) {
    const { deformers, influences } = boundSource(goals, source);
    if (!influences) continue;
    const jointOf = deformers.map(({ bone, joint }) => {
      let found = indexOf.get(goals.segments.get(bone)?.[joint]);
      for (let at = bone; found === undefined && at !== NONE; at = goals.source.skeleton.parents[at]) {
        found = indexOf.get(goals.joints.get(at)?.node);
      }
      return found ?? neutral;
    });
    for (const [at, vertex] of own.entries()) {
      const list = influencesOf(influences, partners[at])
        .map(([deformer, weight]): Influence => [jointOf[deformer], weight])
        .filter(([joint, weight]) => joint >= 0 && weight > 0);
      if (list.length > 0) lists[vertex] = list;
    }
  }
  return packWeights(mesh.vertexCount, Infinity, (vertex) => lists[vertex] ?? storedInfluences(mesh, vertex));
}
