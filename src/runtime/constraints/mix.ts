// Ways to combine two transforms.
import { mat4, vec3 } from "gl-matrix";
import type { MixMode } from "../../../schemas/constraints/copy.js";
import { scaleAxes } from "../../core/math/axes.js";
import { createMatrix, createVector, type Mat4, type Vec3 } from "../../core/math/matrix.js";
import { splitScale } from "../../core/math/transform.js";

/** Gives `out` the axes of `unit` at these lengths. Its origin stays. */
export function setAxes(out: Mat4, unit: Mat4, sizes: Vec3): void {
  for (let i = 0; i < 11; i++) out[i] = unit[i];
  scaleAxes(out, sizes);
}

/** Changes the unit axes `own` by the rotation `other`, which replaces them in any mode but these two. */
export function mixRotation(own: Mat4, other: Mat4, mode: string): void {
  if (mode === "BEFORE") mat4.multiply(own, other, own);
  else if (mode === "AFTER") mat4.multiply(own, own, other);
  else mat4.copy(own, other);
}

const outerAxes = createMatrix();
const innerAxes = createMatrix();
const outerSizes = createVector();
const innerSizes = createVector();
const origin = createVector();

/** Rotations and scales multiply apart, so that no shear arises. */
function multiplyApart(out: Mat4, outer: Mat4, inner: Mat4, addsOrigins: boolean): void {
  mat4.getTranslation(origin, inner);
  if (!addsOrigins) vec3.transformMat4(origin, origin, outer);
  splitScale(outerAxes, outerSizes, outer);
  splitScale(innerAxes, innerSizes, inner);
  for (let i = 0; i < 3; i++) out[12 + i] = addsOrigins ? origin[i] + outer[12 + i] : origin[i];
  mat4.multiply(outerAxes, outerAxes, innerAxes);
  vec3.multiply(outerSizes, outerSizes, innerSizes);
  setAxes(out, outerAxes, outerSizes);
}

/** Before: `other` acts as the owner's parent. After: as its child. */
export function mixTransforms(owner: Mat4, other: Mat4, mode: MixMode): void {
  if (mode === "REPLACE") mat4.copy(owner, other);
  else if (mode === "BEFORE_FULL") mat4.multiply(owner, other, owner);
  else if (mode === "AFTER_FULL") mat4.multiply(owner, owner, other);
  else if (mode === "BEFORE" || mode === "BEFORE_SPLIT") multiplyApart(owner, other, owner, mode === "BEFORE_SPLIT");
  else multiplyApart(owner, owner, other, mode === "AFTER_SPLIT");
}
