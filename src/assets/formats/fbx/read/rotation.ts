// FBX's rotations are Euler angles in degrees.
import { mat4 } from "gl-matrix";
import { type EulerOrder, eulerToMatrix, matrixToEuler } from "../../../../core/math/euler.js";
import { createMatrix, createQuaternion, createVector, type Quat, type Vec3 } from "../../../../core/math/matrix.js";
import { matrixToQuaternion } from "../../../../core/math/transform.js";
import type { FbxObject } from "./objects.js";

/** By `RotationOrder`. Its last value, spherical XYZ, has the angles of XYZ. */
const ORDERS: readonly EulerOrder[] = ["XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"];
const RADIANS = Math.PI / 180;

/** Whether a node's rotation order, pre-rotation and post-rotation count. */
export const usesRotationSpace = (node: FbxObject): boolean =>
  node.number("RotationActive", 1) !== 0 && node.number("RotationSpaceForLimitOnly", 0) === 0;

export const rotationOrderOf = (node: FbxObject): EulerOrder =>
  (usesRotationSpace(node) && ORDERS[node.number("RotationOrder", 0)]) || "XYZ";

const [matrix, angles] = [createMatrix(), createVector()];

export function quaternionOf(degrees: ArrayLike<number>, order: EulerOrder, out = createQuaternion()): Quat {
  for (let axis = 0; axis < 3; axis++) angles[axis] = degrees[axis] * RADIANS;
  return matrixToQuaternion(out, eulerToMatrix(matrix, angles, order));
}

export function degreesOf(rotation: Quat, order: EulerOrder, out: Vec3): void {
  mat4.fromQuat(matrix, rotation);
  matrixToEuler(out, matrix, order);
  for (let axis = 0; axis < 3; axis++) out[axis] /= RADIANS;
}
