// Pointing an axis at a target.
import { vec3 } from "gl-matrix";
import { getAxis, setAxis } from "../../core/math/axes.js";
import { createVector, type Mat4, type Vec3 } from "../../core/math/matrix.js";
import { FLOAT32_EPSILON } from "../../core/math/numbers.js";

/** The axis that a setting such as `TRACK_NEGATIVE_Y` or `LOCK_X` ends with. */
export const axisIn = (setting: string): number => setting.charCodeAt(setting.length - 1) - "X".charCodeAt(0);
export const signIn = (setting: string): number => (setting.includes("NEGATIVE") ? -1 : 1);

/** Gives the vector length 1, unless it is zero, and returns the length that it had. */
export function normalize(vector: Vec3): number {
  const length = Math.sqrt(vec3.squaredLength(vector));
  if (length > 0) vec3.scale(vector, vector, 1 / length);
  return length;
}

/** The unit vector from the owner's origin to the target's. Returns their distance. */
export function lineOfSight(out: Vec3, owner: Mat4, target: Mat4): number {
  // A gap that float32 cannot hold is none: in Blender such a target is right on the owner, or straight above it.
  const roundoff = 1e-13 * (Math.abs(owner[12]) + Math.abs(owner[13]) + Math.abs(owner[14]));
  for (let i = 0; i < 3; i++) {
    const gap = target[12 + i] - owner[12 + i];
    out[i] = Math.abs(gap) > FLOAT32_EPSILON * Math.abs(owner[12 + i]) + roundoff ? gap : 0;
  }
  return normalize(out);
}

/** Makes the vector a unit one square to `unit`. Returns the length of the part that was square to it. */
export function squareTo(vector: Vec3, unit: Vec3): number {
  vec3.scaleAndAdd(vector, vector, unit, -vec3.dot(vector, unit));
  return normalize(vector);
}

const third = createVector();

/** Sets two of the matrix's axes, and the third so that they are right-handed. */
export function setAxes(out: Mat4, firstAxis: number, first: Vec3, secondAxis: number, second: Vec3): void {
  if (secondAxis === (firstAxis + 1) % 3) vec3.cross(third, first, second);
  else vec3.cross(third, second, first);
  normalize(third);
  setAxis(out, firstAxis, first);
  setAxis(out, secondAxis, second);
  setAxis(out, 3 - firstAxis - secondAxis, third);
}

const pointing = createVector();
const pivot = createVector();

/** Turns the matrix's axes about `pivot`, by Rodrigues' formula. */
function turnAxes(m: Mat4, cosine: number, sine: number): void {
  const x = pivot[0];
  const y = pivot[1];
  const z = pivot[2];
  for (let at = 0; at < 12; at += 4) {
    const a = m[at];
    const b = m[at + 1];
    const c = m[at + 2];
    const along = (1 - cosine) * (x * a + y * b + z * c);
    m[at] = cosine * a + sine * (y * c - z * b) + along * x;
    m[at + 1] = cosine * b + sine * (z * a - x * c) + along * y;
    m[at + 2] = cosine * c + sine * (x * b - y * a) + along * z;
  }
}

/** The least turn that points an axis (its opposite, if `sign` is −1) along a unit vector. */
export function swing(m: Mat4, axis: number, sign: number, towards: Vec3): void {
  if (normalize(getAxis(pointing, m, axis)) === 0) pointing[axis] = 1;
  vec3.scale(pointing, pointing, sign);
  const cosine = vec3.dot(pointing, towards);
  vec3.cross(pivot, pointing, towards);
  const sine = normalize(pivot);
  if (sine >= FLOAT32_EPSILON) turnAxes(m, cosine, sine);
  else if (cosine < 0) {
    // Pointing right away, it makes a half turn that passes through the next axis.
    vec3.cross(pivot, pointing, getAxis(pivot, m, (axis + 1) % 3));
    if (normalize(pivot) > 0) turnAxes(m, -1, 0);
  }
}
