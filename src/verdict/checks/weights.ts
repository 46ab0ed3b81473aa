// Vertices that no bone moves, and groups that name no bone.
import { IssueList } from "../../core/issues/issue-list.js";
import { counted, quote, quoteAll, suggestion } from "../../core/issues/wording.js";
import type { Pose } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { restPose } from "../../runtime/pose/rest.js";
import { resolveInfluences, STILL } from "../../runtime/skin/influences.js";
import { createPlacement, placeMesh } from "../../runtime/skin/placement.js";
import { LEAST_WEIGHT, modifierMask, weightTotals } from "../../runtime/skin/vertex-weights.js";

const MOST_SUGGESTIONS = 20;

/** The vertices that no bone moves, apart from those that the modifier's vertex group is meant to hold still. */
function unweightedVertices(rig: Rig, mesh: Mesh, rest: Pose | undefined): number[] {
  let totals = weightTotals(rig, mesh);
  if (rest) {
    const { meshToArmature } = placeMesh(createPlacement(), mesh, rest, "armature", rig.rules);
    const { offsets, indices } = resolveInfluences(rig, mesh, meshToArmature);
    totals = totals.map((_, vertex) => (indices[offsets[vertex]] === STILL ? 0 : 1));
  }
  const mask = modifierMask(mesh);
  const vertices: number[] = [];
  for (let vertex = 0; vertex < totals.length; vertex++) {
    if (totals[vertex] <= LEAST_WEIGHT && mask?.[vertex] !== 0) vertices.push(vertex);
  }
  return vertices;
}

/** The groups that have no bone and mask nothing: those that hold an unweighted vertex, and the others. */
function strayGroups(mesh: Mesh, unweighted: readonly number[]): { harmful: number[]; harmless: number[] } {
  const { offsets, groups, values } = mesh.weights;
  const masks = new Set([mesh.modifier?.maskGroup, ...mesh.shapeKeys.map(({ group }) => group)]);
  const strays = [...mesh.groupBones.keys()].filter((group) => mesh.groupBones[group] === NONE && !masks.has(group));
  const missed = new Set<number>();
  for (const vertex of strays.length > 0 ? unweighted : []) {
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) if (values[i] > 0) missed.add(groups[i]);
  }
  return {
    harmful: strays.filter((group) => missed.has(group)),
    harmless: strays.filter((group) => !missed.has(group)),
  };
}

export function checkWeights(rig: Rig): IssueList {
  const issues = new IssueList();
  const hasEnvelopes =
    rig.meshes.some(({ modifier }) => modifier?.usesEnvelopes) ||
    rig.skeleton.bones.some((bone) => bone.use_envelope_multiply);
  const rest = hasEnvelopes ? restPose(rig) : undefined;
  let suggestions = 0;
  const hintFor = (name: string): string => {
    if (suggestions++ >= MOST_SUGGESTIONS) return "";
    const names = rig.skeleton.bones.map((bone) => bone.name);
    // Blender numbers a second group of the same name.
    return suggestion(name, names) || suggestion(name.replace(/\.\d{3}$/, ""), names);
  };

  for (const mesh of rig.meshes.filter(({ modifier }) => modifier)) {
    const { name, groupNames, vertexCount } = mesh;
    const { pointer } = rig.objects[mesh.object];
    const vertices = unweightedVertices(rig, mesh, rest);
    if (vertices.length > 0) {
      const message = `In ${quote(name)}, no deforming bone moves ${vertices.length} of ${counted(vertexCount, "vertex", "vertices")}, from vertex ${vertices[0]} on. Blender leaves them in place; an engine may collapse them.`;
      const details = { pointer: `${pointer}/weights`, mesh: name, vertices, count: vertices.length };
      issues.add("UNWEIGHTED_VERTICES", message, details);
    }
    const { harmful, harmless } = strayGroups(mesh, vertices);
    const placeOf = (group: number) => ({ pointer: `${pointer}/vertex_groups/${group}`, mesh: name });
    for (const group of harmful) {
      const message = `The vertex group ${quote(groupNames[group])} of ${quote(name)} names no bone, and some of its vertices have no other weight.${hintFor(groupNames[group])}`;
      issues.add("GROUP_WITHOUT_BONE", message, placeOf(group));
    }
    if (harmless.length === 0) continue;
    const names = harmless.map((group) => groupNames[group]);
    const message = `In ${quote(name)}, no bone has the name of ${names.length > 1 ? "the vertex groups" : "the vertex group"} ${quoteAll(names, 5)}.${hintFor(names[0])}`;
    issues.add("GROUP_WITHOUT_BONE", message, { severity: "info", ...placeOf(harmless[0]) });
  }
  return issues;
}
