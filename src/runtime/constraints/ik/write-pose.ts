// From the solver's joints back to the bones' poses.
import { mat3, mat4, quat, vec3 } from "gl-matrix";
import { axisLength, axisLengths, normalizeAxis, scaleAxis, X, Y, Z } from "../../../core/math/axes.js";
import { createMatrix, createQuaternion, createVector, invert, type Mat4 } from "../../../core/math/matrix.js";
import { compose, createTransform, decompose } from "../../../core/math/transform.js";
import type { Rules } from "../../../core/model/rules.js";
import type { Link } from "./link.js";
import { createMat3 } from "./rotations.js";
import type { Tree } from "./tree.js";

const NO_TURN = createQuaternion();
const NO_SCALE = createVector().fill(1);

const turn = createMat3();
const change = createMatrix();
const armatureToParent = createMatrix();
const parts = createTransform();
const sizes = createVector();

/** What IK did to a bone, in its own space. A stretch scales all three axes, and is not passed on to the children. */
function changeOf(out: Mat4, link: Link, influence: number, rules: Rules): Mat4 {
  mat3.multiply(turn, mat3.transpose(turn, link.posed), link.joint.turn);
  const inherited = link.parent ? link.parent.stretch : 1;
  const stretch = inherited === 0 ? 1 : link.stretch / inherited;
  for (let i = 0; i < 9; i++) out[i + Math.floor(i / 3)] = turn[i] * stretch;
  if (influence === 1) return out;
  const { rotation, scale } = decompose(parts, out, rules.quaternionSlack);
  quat.slerp(rotation, NO_TURN, rotation, influence);
  vec3.lerp(scale, NO_SCALE, scale, influence);
  return compose(out, parts);
}

function setAxisLength(m: Mat4, axis: number, length: number): void {
  normalizeAxis(m, axis);
  scaleAxis(m, axis, length);
}

/** The bone turns as if it were scaled evenly, by its Y scale; then X and Z get their own scale back. */
function applyChange(boneToArmature: Mat4, by: Mat4): void {
  axisLengths(sizes, boneToArmature);
  setAxisLength(boneToArmature, X, sizes[Y]);
  setAxisLength(boneToArmature, Z, sizes[Y]);
  mat4.multiply(boneToArmature, boneToArmature, by);
  setAxisLength(boneToArmature, X, sizes[X] * axisLength(by, X));
  setAxisLength(boneToArmature, Z, sizes[Z] * axisLength(by, Z));
}

/** Within the tree, a bone follows its parent rigidly, whatever its inherit flags and constraints say. */
export function writePose({ links, linkCount }: Tree, influence: number, rules: Rules): void {
  for (let i = linkCount - 1; i >= 0; i--) {
    const { boneToArmature, parentToArmature } = links[i];
    invert(armatureToParent, parentToArmature);
    mat4.multiply(boneToArmature, armatureToParent, boneToArmature);
  }
  for (let i = 0; i < linkCount; i++) {
    const { boneToArmature, parentToArmature } = links[i];
    mat4.multiply(boneToArmature, parentToArmature, boneToArmature);
    applyChange(boneToArmature, changeOf(change, links[i], influence, rules));
  }
}
