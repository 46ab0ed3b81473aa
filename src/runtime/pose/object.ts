import { mat4, vec3 } from "gl-matrix";
import { createMatrix, createVector } from "../../core/math/matrix.js";
import type { BareRig } from "../../core/model/bare-rig.js";
import type { FrameState, Pose } from "../../core/model/frame.js";
import { objectNode } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { skinMatrix } from "./bone.js";

const boneToArmature = createMatrix();
const toTail = createVector();

/** `world = parent's world matrix × matrix_parent_inverse × basis`. Needs the parent's, and the parent bone's, pose. */
export function placeObject(pose: Pose, rig: BareRig, state: FrameState, object: number): void {
  const { parent, parentBone, parentInverse } = rig.objects[object];
  const out = pose.objectToWorld.at[object];
  mat4.copy(out, state.bases.at[objectNode(rig.skeleton, object)]);
  if (parent === NONE) return;
  mat4.multiply(out, parentInverse, out);
  if (parentBone !== NONE) {
    // A child hangs from the bone's tail; with Relative Parenting it moves as a skinned vertex would.
    if (rig.skeleton.bones[parentBone].use_relative_parent) skinMatrix(boneToArmature, rig, pose, parentBone);
    else {
      vec3.set(toTail, 0, rig.skeleton.lengths[parentBone], 0);
      mat4.translate(boneToArmature, pose.boneToArmature.at[parentBone], toTail);
    }
    mat4.multiply(out, boneToArmature, out);
  }
  mat4.multiply(out, pose.objectToWorld.at[parent], out);
}

/** Needs every bone's pose. */
export function placeObjects(pose: Pose, rig: BareRig, state: FrameState): void {
  for (const object of rig.objectOrder) placeObject(pose, rig, state, object);
}
