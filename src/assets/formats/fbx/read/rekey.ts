// Blender's Simplify drops keys from each axis by itself, so a node's transform need not be right at any frame.
// To tell that from other faults, diagnosis asks what the file's keys would play if they all had the right values.
import { mat4, vec3 } from "gl-matrix";
import { scaleAxis } from "../../../../core/math/axes.js";
import { type EulerOrder, eulerSolutions } from "../../../../core/math/euler.js";
import { createMatrix, createVector, type Mat4 } from "../../../../core/math/matrix.js";
import { toDegrees } from "../../../../core/math/numbers.js";
import { createTransform, decompose } from "../../../../core/math/transform.js";
import { keyAtOrBefore } from "../../../../runtime/animation/search.js";
import type { Imported } from "../../imported.js";
import { SAME_TIME } from "./curve.js";
import type { FbxObject } from "./objects.js";
import { quaternionOf, rotationOrderOf } from "./rotation.js";
import type { Stack } from "./stack.js";
import { PROPERTIES } from "./transform.js";

const parts = createTransform();
const [unit, result] = [createMatrix(), createMatrix()];
const [first, second] = [createVector(), createVector()];
const played = PROPERTIES.map(() => createVector());

/** A matrix as the nine numbers of the three properties. Its angles and signs are those nearest to the file's own. */
function propertiesOf(local: Mat4, order: EulerOrder, [, ownAngles, ownScale]: readonly Float64Array[]): number[] {
  // Blender takes the angles from a quaternion. For a matrix with shear, its own axes would give others.
  const { location, rotation, scale } = decompose(parts, local);
  mat4.fromQuat(unit, rotation);
  const opposed = [0, 1, 2].filter((axis) => scale[axis] * ownScale[axis] < 0);
  for (const axis of opposed.length === 2 ? opposed : []) {
    scaleAxis(unit, axis, -1);
    scale[axis] = -scale[axis];
  }
  eulerSolutions(first, second, unit, order);
  for (const angles of [first, second]) {
    for (let axis = 0; axis < 3; axis++) {
      const degrees = toDegrees(angles[axis]);
      angles[axis] = degrees + 360 * Math.round((ownAngles[axis] - degrees) / 360);
    }
  }
  const nearest = vec3.squaredDistance(first, ownAngles) <= vec3.squaredDistance(second, ownAngles) ? first : second;
  return [...location, ...nearest, ...scale];
}

/** The result is overwritten by the next call. */
function replayer(model: FbxObject, stack: Stack, localAt: (seconds: number) => Mat4): (seconds: number) => Mat4 {
  const order = rotationOrderOf(model);
  const signals = PROPERTIES.map(([name, byDefault]) => stack.signal(model, name, byDefault));
  // Plain arrays, since there is one for each key of each bone, and a typed array is slow to make.
  const known = new Map<number, number[]>();
  const wantedAt = (time: number): number[] => {
    const own = (): Float64Array[] => signals.map((signal) => signal.at(time));
    const wanted = known.get(time) ?? propertiesOf(localAt(time), order, own());
    known.set(time, wanted);
    return wanted;
  };
  const valueAt = (seconds: number, part: number, axis: number): number => {
    const [keys, at] = [signals[part].axes?.[axis]?.seconds, 3 * part + axis];
    // An axis without a curve holds the value that it has where the clip starts.
    if (!keys) return wantedAt(stack.span?.[0] ?? 0)[at];
    const key = keyAtOrBefore(keys, seconds + SAME_TIME);
    const from = wantedAt(keys[key])[at];
    if (key === keys.length - 1 || seconds < keys[key] + SAME_TIME) return from;
    return from + ((seconds - keys[key]) / (keys[key + 1] - keys[key])) * (wantedAt(keys[key + 1])[at] - from);
  };
  return (seconds) => {
    for (const [part, values] of played.entries()) {
      for (let axis = 0; axis < 3; axis++) values[axis] = valueAt(seconds, part, axis);
    }
    const [location, angles, scale] = played;
    return mat4.fromRotationTranslationScale(
      result,
      quaternionOf(angles, order, parts.rotation),
      location,
      scale,
    ) as Mat4;
  };
}

/** See `Imported.rekey`. It takes the node to have no pivots and its keys to be linear, as Blender writes them. */
export const rekeyOf =
  (clips: ReadonlyMap<string, Stack>, models: ReadonlyMap<string, FbxObject>): Imported["rekey"] =>
  (clip, bone, localAt) => {
    const [model, stack] = [models.get(bone), clips.get(clip)];
    return model && stack && replayer(model, stack, localAt);
  };
