// The changes to channels and poses that several mistakes are made of.
import { mat4 } from "gl-matrix";
import type { RotationMode } from "../../../../schemas/values.js";
import { isSingular } from "../../../core/math/axes.js";
import { createMatrix, IDENTITY, invert, type Mat4, type MatrixList } from "../../../core/math/matrix.js";
import { compose, createTransform, decompose, type Transform } from "../../../core/math/transform.js";
import { channelsToBasis } from "../../../core/model/basis.js";
import { createPose, type Pose } from "../../../core/model/frame.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE, type Skeleton } from "../../../core/model/skeleton.js";
import type { Posed } from "../../../runtime/compare/pose-differences.js";
import type { Evaluation } from "./mistake.js";

export const withSkeleton = (rig: Rig, changes: Partial<Skeleton>): Rig => ({
  ...rig,
  skeleton: { ...rig.skeleton, ...changes },
});

export function copyPose({ rig, pose }: Posed, out: Pose = createPose(rig)): Pose {
  out.boneToArmature.data.set(pose.boneToArmature.data);
  out.objectToWorld.data.set(pose.objectToWorld.data);
  return out;
}

export const modeOf = ({ rig, state }: Evaluation, node: number): RotationMode =>
  (state.parentRelative ? rig.clipBaseChannels : rig.baseChannels).rotationModes[node];

/** Makes a node's basis again, after its channels were changed. */
export function rebuildBasis(evaluation: Evaluation, node: number, mode = modeOf(evaluation, node)): void {
  channelsToBasis(evaluation.state.bases.at[node], evaluation.state.channels, node, mode);
}

export type MatrixEdit = (matrix: Mat4, bone: number, evaluation: Evaluation) => void;

const parts = createTransform();

/** An edit that splits the matrix as Blender does, changes the parts, and joins them. */
export const byParts =
  (change: (parts: Transform) => void) =>
  (matrix: Mat4): Mat4 => {
    change(decompose(parts, matrix));
    return compose(matrix, parts);
  };

const editEach =
  (listOf: (evaluation: Evaluation) => MatrixList) =>
  (edit: MatrixEdit) =>
  (evaluation: Evaluation): void => {
    const { at } = listOf(evaluation);
    for (let bone = 0; bone < evaluation.rig.skeleton.count; bone++) edit(at[bone], bone, evaluation);
  };

/** A `channels` stage that edits each bone's `matrix_basis`. */
export const editBases = editEach(({ state }) => state.bases);
/** A `bones` stage that edits each bone's armature-space matrix. Its children stay where they are. */
export const editPoses = editEach(({ pose }) => pose.boneToArmature);

const inverse = createMatrix();

/** `out` = a bone's pose within its parent's. A parent with no volume hides that, and the rest stands in. */
export function boneToParent(out: Mat4, { rig, pose }: Posed, bone: number): Mat4 {
  const parentPose = pose.boneToArmature.at[rig.skeleton.parents[bone]] ?? IDENTITY;
  if (isSingular(parentPose) || !invert(inverse, parentPose)) mat4.copy(out, rig.skeleton.restToParent.at[bone]);
  else mat4.multiply(out, inverse, pose.boneToArmature.at[bone]);
  return out;
}

/** Replaces each bone's pose with its pose within its parent's. */
export function unchain(posed: Posed): void {
  const { at } = posed.pose.boneToArmature;
  for (let bone = at.length - 1; bone >= 0; bone--) boneToParent(at[bone], posed, bone);
}

/** Takes each bone's pose as relative to its parent, and multiplies down the hierarchy. */
export function chain({ rig, pose }: Posed): void {
  const { at } = pose.boneToArmature;
  const { parents } = rig.skeleton;
  for (let bone = 0; bone < at.length; bone++) {
    if (parents[bone] !== NONE) mat4.multiply(at[bone], at[parents[bone]], at[bone]);
  }
}

/** A `bones` stage that edits what an engine stores: each bone relative to its parent, with flags and constraints baked. */
export function editLocals(edit: MatrixEdit): (evaluation: Evaluation) => void {
  return (evaluation) => {
    unchain(evaluation);
    editPoses(edit)(evaluation);
    chain(evaluation);
  };
}

/** `local = rest⁻¹ × local`: from a bone within its parent to the basis that gives that without flags or constraints. */
export function removeRest(local: Mat4, { skeleton }: Rig, bone: number): Mat4 {
  invert(inverse, skeleton.restToParent.at[bone]);
  mat4.multiply(local, inverse, local);
  return local;
}

/** As `editLocals`, with the rest taken out before the edit and put back after it. */
export const editBakedBases = (edit: MatrixEdit): ((evaluation: Evaluation) => void) =>
  editLocals((local, bone, evaluation) => {
    edit(removeRest(local, evaluation.rig, bone), bone, evaluation);
    mat4.multiply(local, evaluation.rig.skeleton.restToParent.at[bone], local);
  });
