// How far a reference's bones and objects are from a pose.
import { mat4 } from "gl-matrix";
import type { SpaceName } from "../../../schemas/expected.js";
import { longestAxis } from "../../core/math/axes.js";
import { createMatrix, IDENTITY, isIdentity, type Mat4, multiplyAffine } from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import type { ReferenceBone, ReferenceObject } from "../../core/model/reference.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { boneOutput, isPoint } from "../pose/outputs.js";
import { type MatrixDifference, matrixDifference, matrixDistance, pointsDifference } from "./differences.js";

export interface Posed {
  readonly rig: Rig;
  readonly pose: Pose;
}

/** Writes the matrix from a node to the world. A rig's nodes are its bones, and then its objects. */
export function nodeToWorld(out: Mat4, { boneToArmature, objectToWorld }: Pose, node: number): Mat4 {
  const bones = boneToArmature.at.length;
  if (node < bones) return multiplyAffine(out, objectToWorld.at[ARMATURE], boneToArmature.at[node]);
  return mat4.copy(out, objectToWorld.at[node - bones]) as Mat4;
}

/** How far the bottom row is from 0, 0, 0, 1. */
export const notAffine = (m: Mat4): number => Math.sqrt(m[3] ** 2 + m[7] ** 2 + m[11] ** 2 + (m[15] - 1) ** 2);

const [actual, expected, parentToWorld, restToWorld] = [createMatrix(), createMatrix(), createMatrix(), createMatrix()];

/** Makes `actual` and `expected` the bone's own matrix in the world, whichever output is given. Returns its rest size. */
function carryToWorld({ rig, pose }: Posed, { bone, output, value }: ReferenceBone): number {
  const armatureToWorld = pose.objectToWorld.at[ARMATURE];
  const rest = rig.skeleton.restToArmature.at[bone];
  const parent = rig.skeleton.parents[bone];
  if (output === "matrix_world") {
    multiplyAffine(actual, armatureToWorld, pose.boneToArmature.at[bone]);
    mat4.copy(expected, value);
  } else {
    const isInParent = output === "matrix_parent" && parent !== NONE;
    const toWorld = isInParent ? boneOutput(parentToWorld, rig, pose, parent, "matrix_world") : armatureToWorld;
    multiplyAffine(actual, toWorld, boneOutput(actual, rig, pose, bone, output));
    multiplyAffine(expected, toWorld, value);
  }
  if (output === "matrix_skin") {
    multiplyAffine(actual, actual, rest);
    multiplyAffine(expected, expected, rest);
  }
  return longestAxis(isIdentity(armatureToWorld) ? rest : multiplyAffine(restToWorld, armatureToWorld, rest));
}

/** The `distance` of `boneDifference`, for less work. */
export function boneDistance(posed: Posed, given: ReferenceBone, rotationRadius: number): number {
  const { bone, output, value } = given;
  if (!isPoint(output)) {
    const distance = matrixDistance(actual, expected, carryToWorld(posed, given), rotationRadius);
    return Math.max(distance, notAffine(value) * rotationRadius);
  }
  boneOutput(actual, posed.rig, posed.pose, bone, output);
  return pointsDifference(actual, value, posed.pose.objectToWorld.at[ARMATURE], 0).distance;
}

/** `matrixDifference`, which also judges the last row of the matrix that was given. */
function judged(ours: Mat4, theirs: Mat4, restLength: number, radius: number, given = theirs): MatrixDifference {
  const difference = matrixDifference(ours, theirs, restLength, radius);
  const stray = notAffine(given);
  difference.distance = Math.max(difference.distance, stray * radius);
  if (stray > 1e-3) difference.flaw = "not affine";
  return difference;
}

export function boneDifference(posed: Posed, given: ReferenceBone, rotationRadius: number): MatrixDifference {
  if (isPoint(given.output)) {
    const distance = boneDistance(posed, given, rotationRadius);
    return { position: distance, rotation: 0, scale: 0, distance };
  }
  return judged(actual, expected, carryToWorld(posed, given), rotationRadius, given.value);
}

export function objectDifference({ pose }: Posed, given: ReferenceObject, rotationRadius: number): MatrixDifference {
  const own = pose.objectToWorld.at[given.object];
  return judged(own, given.objectToWorld, longestAxis(own), rotationRadius);
}

export function spaceToWorldOf({ rig, pose }: Posed, space: SpaceName, mesh: number): Mat4 {
  return space === "world"
    ? IDENTITY
    : pose.objectToWorld.at[space === "armature" ? ARMATURE : rig.meshes[mesh].object];
}
