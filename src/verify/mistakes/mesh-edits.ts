// The changes to meshes and skinning that several mistakes are made of.
import { createMatrix, type Mat4, product, transformPoints } from "../../math/matrix.js";
import type { Pose } from "../../model/frame.js";
import type { ArmatureModifier, Mesh, Weights } from "../../model/mesh.js";
import type { Rig } from "../../model/rig.js";
import { skinMatrix } from "../../pose/bone.js";
import { createPlacement, placeMesh } from "../../skin/placement.js";
import type { SkinJob, Skinning } from "./mistake.js";
import { copyPose } from "./pose-edits.js";

/** Blender leaves a vertex alone if its weights sum to no more than this, and its glTF exporter drops such a weight. */
export const LEAST_WEIGHT = 1e-4;

/** A `rig` stage that varies each mesh that has an Armature modifier. */
export const editSkinned =
  (edit: (mesh: Mesh, rig: Rig) => Partial<Mesh>) =>
  (rig: Rig): Rig => ({
    ...rig,
    meshes: rig.meshes.map((mesh) => (mesh.modifier ? { ...mesh, ...edit(mesh, rig) } : mesh)),
  });

export const editModifiers = (settings: Partial<ArmatureModifier>): ((rig: Rig) => Rig) =>
  editSkinned(({ modifier }) => ({ modifier: modifier && { ...modifier, ...settings } }));

/** For each group, 1 if it moves vertices. */
export function deformingGroups({ skeleton }: Rig, { groupBones, modifier }: Mesh): Uint8Array {
  return Uint8Array.from(groupBones, (bone) => (modifier?.usesGroups && skeleton.deforms[bone] ? 1 : 0));
}

/** Each vertex's sum of weights on deforming bones. */
export function weightTotals(rig: Rig, mesh: Mesh): Float32Array {
  const { offsets, groups, values } = mesh.weights;
  const deforms = deformingGroups(rig, mesh);
  const totals = new Float32Array(mesh.vertexCount);
  for (let vertex = 0; vertex < totals.length; vertex++) {
    let total = 0;
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) total += deforms[groups[i]] * values[i];
    totals[vertex] = total;
  }
  return totals;
}

/** How many deforming bones each vertex has, leaving out weights too small to export. */
export function influenceCounts(rig: Rig, mesh: Mesh): Uint32Array {
  const { offsets, groups, values } = mesh.weights;
  const deforms = deformingGroups(rig, mesh);
  const counts = new Uint32Array(mesh.vertexCount);
  for (let vertex = 0; vertex < counts.length; vertex++) {
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
      if (values[i] > LEAST_WEIGHT) counts[vertex] += deforms[groups[i]];
    }
  }
  return counts;
}

/** The weights of some vertices, in the order given. */
export function weightsOf({ offsets, groups, values }: Weights, vertices: readonly number[]): Weights {
  const starts = new Uint32Array(vertices.length + 1);
  for (const [i, vertex] of vertices.entries()) starts[i + 1] = starts[i] + offsets[vertex + 1] - offsets[vertex];
  const total = starts[vertices.length];
  const some = { offsets: starts, groups: new Uint32Array(total), values: new Float32Array(total) };
  for (const [i, vertex] of vertices.entries()) {
    some.groups.set(groups.subarray(offsets[vertex], offsets[vertex + 1]), starts[i]);
    some.values.set(values.subarray(offsets[vertex], offsets[vertex + 1]), starts[i]);
  }
  return some;
}

/** Works something out once for each mesh. */
function perMesh<Value>(make: (job: SkinJob) => Value): (job: SkinJob) => Value {
  const made = new WeakMap<Mesh, Value>();
  return (job) => {
    const value = made.get(job.mesh) ?? make(job);
    made.set(job.mesh, value);
    return value;
  };
}

/** A `skin` stage that deforms the skinned meshes by an edited copy of the pose. */
export const skinByOtherPose =
  (edit: (pose: Pose, job: SkinJob) => void) =>
  (next: Skinning): Skinning => {
    let pose: Pose | undefined;
    return (job) => {
      if (!job.mesh.modifier) return next(job);
      pose = copyPose(job, pose);
      edit(pose, job);
      return next({ ...job, pose });
    };
  };

/** Where the part of a vertex that no weight covers goes: to the origin of a space, nowhere, or with a bone. */
export type Remainder = "armature" | "world" | "unmoved" | "first bone";

const TO_NOTHING: Mat4 = createMatrix().fill(0, 0, 12);
const placement = createPlacement();

/** Takes each of the mesh's points to where its remainder goes, in the job's space. */
function remainderMatrix({ rig, mesh, pose, space }: SkinJob, remainder: Remainder): Mat4 {
  const { meshToArmature, armatureToSpace } = placeMesh(placement, mesh, pose, space);
  if (remainder === "unmoved") return product(armatureToSpace, meshToArmature);
  if (remainder === "first bone") {
    return product(
      armatureToSpace,
      skinMatrix(createMatrix(), rig, pose, rig.skeleton.inDocumentOrder[0]),
      meshToArmature,
    );
  }
  return remainder === "armature" ? product(armatureToSpace, TO_NOTHING) : TO_NOTHING;
}

/** A `skin` stage in which each vertex's weights sum to its share, and not to 1. */
export const skinWithShares =
  (sharesOf: (job: SkinJob) => Float32Array, remainder: Remainder) =>
  (next: Skinning): Skinning => {
    const prepared = perMesh((job) => ({ shares: sharesOf(job), rests: new Float32Array(job.mesh.positions.length) }));
    return (job) => {
      const skinned = next(job);
      if (!job.mesh.modifier) return skinned;
      const { shares, rests } = prepared(job);
      const { positions } = skinned;
      transformPoints(rests, job.mesh.positions, remainderMatrix(job, remainder));
      for (let vertex = 0, at = 0; vertex < shares.length; vertex++) {
        for (let c = 0; c < 3; c++, at++) positions[at] = rests[at] + shares[vertex] * (positions[at] - rests[at]);
      }
      return skinned;
    };
  };
