// Between a matrix and its translation, rotation and scale.
import { mat4, quat, vec3 } from "gl-matrix";
import { axisLengths, normalizeAxes, scaleAxis } from "./axes.js";
import {
  createMatrix,
  createQuaternion,
  createVector,
  determinant,
  type Mat4,
  type Quat,
  type Vec3,
} from "./matrix.js";

export interface Transform {
  readonly location: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
}

export function createTransform(): Transform {
  return { location: createVector(), rotation: createQuaternion(), scale: createVector().fill(1) };
}

export function compose(out: Mat4, { location, rotation, scale }: Transform): Mat4 {
  mat4.fromRotationTranslationScale(out, rotation, location, scale);
  return out;
}

/**
 * The unit quaternion, with w ≥ 0, of axes of length 1, by Mike Day's method as in Blender.
 * The method matters: for sheared axes, others give another rotation.
 * Shear also leaves the method's result off unit length; it stays so if its squared length is within `slack` of 1.
 */
export function matrixToQuaternion(out: Quat, unit: Mat4, slack = 0): Quat {
  const xx = unit[0];
  const yy = unit[5];
  const zz = unit[10];
  if (zz < 0) {
    if (xx > yy) quat.set(out, 1 + xx - yy - zz, unit[1] + unit[4], unit[8] + unit[2], unit[6] - unit[9]);
    else quat.set(out, unit[1] + unit[4], 1 - xx + yy - zz, unit[6] + unit[9], unit[8] - unit[2]);
  } else if (xx < -yy) quat.set(out, unit[8] + unit[2], unit[6] + unit[9], 1 - xx - yy + zz, unit[1] - unit[4]);
  else quat.set(out, unit[6] - unit[9], unit[8] - unit[2], unit[1] - unit[4], 1 + xx + yy + zz);
  const squared = quat.squaredLength(out);
  const ifSquare = 4 * (zz < 0 ? out[xx > yy ? 0 : 1] : out[xx < -yy ? 2 : 3]);
  quat.scale(
    out,
    out,
    (out[3] < 0 ? -1 : 1) / Math.sqrt(Math.abs(squared / ifSquare - 1) < slack ? ifSquare : squared),
  );
  return out;
}

/** Splits a matrix's axes into unit axes and their lengths, all negated if the matrix mirrors. */
export function splitScale(unit: Mat4, scale: Vec3, m: Mat4): void {
  axisLengths(scale, m);
  mat4.copy(unit, m);
  normalizeAxes(unit);
  if (determinant(unit) >= 0) return;
  for (let axis = 0; axis < 3; axis++) {
    scaleAxis(unit, axis, -1);
    scale[axis] = -scale[axis];
  }
}

const unitAxes = createMatrix();

/** Splits a matrix as Blender does. Shear is lost. */
export function decompose(out: Transform, m: Mat4, slack = 0): Transform {
  mat4.getTranslation(out.location, m);
  splitScale(unitAxes, out.scale, m);
  matrixToQuaternion(out.rotation, unitAxes, slack);
  return out;
}

type Wxyz = [number, number, number, number];

export function fromWxyz(out: Quat, wxyz: ArrayLike<number>, offset = 0): Quat {
  quat.set(out, wxyz[offset + 1], wxyz[offset + 2], wxyz[offset + 3], wxyz[offset]);
  return out;
}

export const toWxyz = (q: ArrayLike<number>): Wxyz => [q[3], q[0], q[1], q[2]];

export const triple = (values: ArrayLike<number>): [number, number, number] => [values[0], values[1], values[2]];

/** The transform as a document spells it. */
export function channelsOf({ location, rotation, scale }: Transform) {
  return { location: triple(location), rotation_quaternion: toWxyz(rotation), scale: triple(scale) };
}

/** Moves `out` a share of the way to `to`, as engines do: location and scale straight, rotation along the shorter arc. */
export function blendTowards(out: Transform, to: Transform, share: number): Transform {
  vec3.lerp(out.location, out.location, to.location, share);
  vec3.lerp(out.scale, out.scale, to.scale, share);
  quat.normalize(out.rotation, quat.slerp(out.rotation, out.rotation, to.rotation, share));
  return out;
}

/** Reorders each quaternion of a flat list from x, y, z, w to w, x, y, z, in place. */
export function putWFirst<List extends number[] | Float32Array | Float64Array>(values: List): List {
  for (let at = 0; at + 4 <= values.length; at += 4) {
    const w = values[at + 3];
    for (let i = at + 3; i > at; i--) values[i] = values[i - 1];
    values[at] = w;
  }
  return values;
}
