import { mat4 } from "gl-matrix";
import type { Mat4 } from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Target } from "../../core/model/steps.js";

export function targetToWorld(out: Mat4, pose: Pose, { object, bone }: Target): Mat4 {
  if (bone === NONE) mat4.copy(out, pose.objectToWorld.at[object]);
  else mat4.multiply(out, pose.objectToWorld.at[object], pose.boneToArmature.at[bone]);
  return out;
}
