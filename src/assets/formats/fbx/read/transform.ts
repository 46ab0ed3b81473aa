// A node's transform in its parent's space, from the properties that FBX builds it of:
// translation × rotation offset × rotation about its pivot × scaling offset × scaling about its pivot.
import { mat4, quat, vec3 } from "gl-matrix";
import { createMatrix, createQuaternion, type Mat4 } from "../../../../core/math/matrix.js";
import type { FbxObject } from "./objects.js";
import { quaternionOf, rotationOrderOf, usesRotationSpace } from "./rotation.js";
import { derived, isAlways, type Signal } from "./signal.js";
import type { Stack } from "./stack.js";

export const [ZEROS, ONES] = [
  [0, 0, 0],
  [1, 1, 1],
];

/** A node's own three properties, each with its default. */
export const PROPERTIES = [
  ["Lcl Translation", ZEROS],
  ["Lcl Rotation", ZEROS],
  ["Lcl Scaling", ONES],
] as const;

export interface NodeSignals {
  readonly location: Signal;
  /** A quaternion, with w last. */
  readonly rotation: Signal;
  readonly scale: Signal;
}

const turn = createQuaternion();

/** Pre-rotation × rotation × the inverse of post-rotation. Only the middle one follows the node's rotation order. */
function rotationOf(node: FbxObject, stack: Stack): Signal {
  const order = rotationOrderOf(node);
  const angles = stack.signal(node, "Lcl Rotation", ZEROS);
  const around = usesRotationSpace(node)
    ? ["PreRotation", "PostRotation"].map((name) => stack.signal(node, name, ZEROS))
    : [];
  if (around.every((signal) => isAlways(signal, 0))) {
    return derived(4, [angles], (out, values) => quaternionOf(values[0], order, out));
  }
  const [pre, post] = around.map((signal) =>
    derived(4, [signal], (out, values) => quaternionOf(values[0], "XYZ", out)),
  );
  return derived(4, [pre, angles, post], (out, values) => {
    quat.multiply(out, values[0], quaternionOf(values[1], order, turn));
    quat.multiply(out, out, quat.conjugate(turn, values[2]));
  });
}

export const scaleOf = (node: FbxObject, stack: Stack): Signal => stack.signal(node, "Lcl Scaling", ONES);

/** Pivots and offsets only move the node's origin, so the whole chain is still a translation, a rotation and a scale. */
export function signalsOf(node: FbxObject, stack: Stack): NodeSignals {
  const translation = stack.signal(node, "Lcl Translation", ZEROS);
  const [rotation, scale] = [rotationOf(node, stack), scaleOf(node, stack)];
  const pivots = ["RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"].map((name) =>
    stack.signal(node, name, ZEROS),
  );
  if (pivots.every((signal) => isAlways(signal, 0))) return { location: translation, rotation, scale };
  const location = derived(3, [translation, rotation, scale, ...pivots], (out, values) => {
    const [moved, turned, scaled, rotationOffset, rotationPivot, scalingOffset, scalingPivot] = values;
    for (let i = 0; i < 3; i++) out[i] = scalingOffset[i] + (1 - scaled[i]) * scalingPivot[i] - rotationPivot[i];
    vec3.transformQuat(out, out, turned);
    for (let i = 0; i < 3; i++) out[i] += rotationPivot[i] + rotationOffset[i] + moved[i];
  });
  return { location, rotation, scale };
}

/** From a node's geometry to the node. Its children do not inherit this. */
export function geometryToNode(node: FbxObject): Mat4 {
  return mat4.fromRotationTranslationScale(
    createMatrix(),
    quaternionOf(node.vector("GeometricRotation", ZEROS), "XYZ"),
    Float64Array.from(node.vector("GeometricTranslation", ZEROS)),
    Float64Array.from(node.vector("GeometricScaling", ONES)),
  ) as Mat4;
}
