// The changes to meshes and skinning that several mistakes are made of.
import { createMatrix, type Mat4, product, transformPoints } from "../../../core/math/matrix.js";
import type { Pose } from "../../../core/model/frame.js";
import type { ArmatureModifier, Mesh, ShapeKey } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import { skinMatrix } from "../../../runtime/pose/bone.js";
import { createPlacement, placeMesh } from "../../../runtime/skin/placement.js";
import { deformingGroups } from "../../../runtime/skin/vertex-weights.js";
import type { SkinJob, Skinning } from "./mistake.js";
import { copyPose } from "./pose-edits.js";

/** A `rig` stage that varies each mesh that has an Armature modifier. */
export const editSkinned =
  (edit: (mesh: Mesh, rig: Rig) => Partial<Mesh>) =>
  (rig: Rig): Rig => ({
    ...rig,
    meshes: rig.meshes.map((mesh) => (mesh.modifier ? { ...mesh, ...edit(mesh, rig) } : mesh)),
  });

export const editModifiers = (settings: Partial<ArmatureModifier>): ((rig: Rig) => Rig) =>
  editSkinned(({ modifier }) => ({ modifier: modifier && { ...modifier, ...settings } }));

export const editKeys =
  (edit: (key: ShapeKey) => Partial<ShapeKey>) =>
  (rig: Rig): Rig => ({
    ...rig,
    meshes: rig.meshes.map((mesh) => ({ ...mesh, shapeKeys: mesh.shapeKeys.map((key) => ({ ...key, ...edit(key) })) })),
  });

/** A `rig` stage. `keep` gets the indices of one vertex's deforming weights, and those that it leaves out become 0. */
export const keepWeights = (keep: (own: number[], values: Float32Array) => number[]): ((rig: Rig) => Rig) =>
  editSkinned((mesh, rig) => {
    const { offsets, groups, values } = mesh.weights;
    const deforms = deformingGroups(rig, mesh);
    const kept = values.map((value, at) => (deforms[groups[at]] ? 0 : value));
    for (let vertex = 0; vertex < mesh.vertexCount; vertex++) {
      const own: number[] = [];
      for (let at = offsets[vertex]; at < offsets[vertex + 1]; at++) if (deforms[groups[at]]) own.push(at);
      for (const at of keep(own, values)) kept[at] = values[at];
    }
    return { weights: { ...mesh.weights, values: kept } };
  });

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

/** The same, for an edit of each bone's matrix in the armature. */
export const skinByOtherBones = (edit: (pose: Mat4, rest: Mat4, inverseRest: Mat4) => unknown) =>
  skinByOtherPose(({ boneToArmature: { at } }, { rig: { skeleton } }) => {
    for (const [bone, pose] of at.entries())
      edit(pose, skeleton.restToArmature.at[bone], skeleton.armatureToRest.at[bone]);
  });

/** Where the part of a vertex that no weight covers goes: to the origin of a space, with the mesh object, or with a bone. */
export type Remainder = "armature" | "world" | "unmoved" | "first bone";

const TO_NOTHING: Mat4 = createMatrix().fill(0, 0, 12);
const placement = createPlacement();

/** Takes each of the mesh's points to where its remainder goes, in the job's space. */
function remainderMatrix({ rig, mesh, pose, space }: SkinJob, remainder: Remainder): Mat4 {
  const { meshToArmature, armatureToSpace } = placeMesh(placement, mesh, pose, space, rig.rules);
  if (remainder === "unmoved") return product(armatureToSpace, meshToArmature);
  const [first] = rig.skeleton.inDocumentOrder;
  if (remainder === "first bone")
    return product(armatureToSpace, skinMatrix(createMatrix(), rig, pose, first), meshToArmature);
  return remainder === "armature" ? product(armatureToSpace, TO_NOTHING) : TO_NOTHING;
}

/** A `skin` stage in which each vertex's weights sum to its share, and not to 1. */
export const skinWithShares =
  (sharesOf: (job: SkinJob) => Float32Array, remainder: Remainder) =>
  (next: Skinning): Skinning => {
    const known = new WeakMap<Mesh, Float32Array>();
    return (job) => {
      const skinned = next(job);
      if (!job.mesh.modifier) return skinned;
      const shares = known.get(job.mesh) ?? sharesOf(job);
      known.set(job.mesh, shares);
      const [{ positions }, rests] = [skinned, new Float32Array(3 * shares.length)];
      transformPoints(rests, job.mesh.positions, remainderMatrix(job, remainder));
      for (let vertex = 0, at = 0; vertex < shares.length; vertex++) {
        for (let c = 0; c < 3; c++, at++) positions[at] = rests[at] + shares[vertex] * (positions[at] - rests[at]);
      }
      return skinned;
    };
  };
