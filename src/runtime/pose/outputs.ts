import { mat4 } from "gl-matrix";
import type { BoneOutput } from "../../../schemas/options.js";
import { IDENTITY, inverseOf, invert, type Mat4, pointAlongY, product } from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import type { ReferenceBone } from "../../core/model/reference.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { skinMatrix } from "./bone.js";

export const isPoint = (output: BoneOutput): output is "head" | "tail" => output === "head" || output === "tail";

/** One of a bone's outputs: all of `out` for a matrix, its first three numbers for a point. */
export function boneOutput(out: Mat4, rig: Rig, pose: Pose, bone: number, output: BoneOutput): Mat4 {
  const boneToArmature = pose.boneToArmature.at[bone];
  const parent = rig.skeleton.parents[bone];
  if (isPoint(output)) pointAlongY(out, boneToArmature, output === "tail" ? rig.skeleton.lengths[bone] : 0);
  else if (output === "matrix_skin") skinMatrix(out, rig, pose, bone);
  else if (output === "matrix_world") mat4.multiply(out, pose.objectToWorld.at[ARMATURE], boneToArmature);
  else if (output === "matrix" || parent === NONE) mat4.copy(out, boneToArmature);
  else {
    // Under a singular parent nothing is relative to it, and the axes and translation come out as zeros.
    invert(out, pose.boneToArmature.at[parent]);
    mat4.multiply(out, out, boneToArmature);
    out[15] = 1;
  }
  return out;
}

/** The way back from a matrix output: a new matrix, the bone's pose that gives it. Needs the parent's pose. */
export function poseOfOutput({ bone, output, value }: ReferenceBone, { skeleton }: Rig, pose: Pose): Mat4 {
  if (output === "matrix_world") return product(inverseOf(pose.objectToWorld.at[ARMATURE]), value);
  if (output === "matrix_skin") return product(value, skeleton.restToArmature.at[bone]);
  if (output === "matrix") return value.slice();
  return product(pose.boneToArmature.at[skeleton.parents[bone]] ?? IDENTITY, value);
}
