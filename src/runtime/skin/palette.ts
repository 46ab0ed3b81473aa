// Packs a frame's deformations as the kernels read them. kernels.ts has the layouts and the formulas.
import { mat4, quat } from "gl-matrix";
import {
  createMatrix,
  createQuaternion,
  invert,
  isIdentity,
  type Mat4,
  multiplyAffine,
  type Quat,
} from "../../core/math/matrix.js";
import type { Deformations } from "./deformations.js";
import { type Method, PALETTE_STRIDES } from "./kernels.js";
import type { Placement } from "./placement.js";
import { afterSplit, rigidMotion, rigidRotation } from "./rigid-motion.js";

const scratch = createMatrix();
const rigid = createMatrix();
const inverseRigid = createMatrix();
const rotation = createQuaternion();
const vector = createQuaternion();

function store(palette: Float32Array, at: number, values: Float64Array): void {
  for (let i = 0; i < values.length; i++) palette[at + i] = values[i];
}

/** Stores the quaternion product of a column of `m` and `q`. */
function storeProduct(palette: Float32Array, at: number, m: Mat4, column: number, q: Quat): void {
  quat.set(vector, m[4 * column], m[4 * column + 1], m[4 * column + 2], 0);
  quat.multiply(vector, vector, q);
  store(palette, at, vector);
}

/** A palette for directions has no translations. */
export function fillPalette(
  palette: Float32Array,
  method: Method,
  { bindings, boundToPosed, restAxes }: Deformations,
  { meshToArmature, armatureToSpace }: Placement,
  forDirections: boolean,
): void {
  store(palette, 0, armatureToSpace);
  const isInArmature = isIdentity(meshToArmature);
  const staysInArmature = isIdentity(armatureToSpace);
  const stride = PALETTE_STRIDES[method];
  for (let i = 0, at = 16; i < bindings.length; i++, at += stride) {
    const { inMeshSpace } = bindings[i];
    const deform = method === "linear" ? boundToPosed.at[i] : afterSplit(boundToPosed.at[i], restAxes[i]);
    let matrix = inMeshSpace || isInArmature ? deform : multiplyAffine(scratch, deform, meshToArmature);

    if (method === "linear") matrix = staysInArmature ? matrix : multiplyAffine(scratch, armatureToSpace, matrix);
    else if (method === "volume") rigidRotation(rotation, deform, restAxes[i]);
    else {
      rigidMotion(rigid, rotation, deform, restAxes[i]);
      invert(inverseRigid, rigid);
      matrix = mat4.multiply(scratch, inverseRigid, matrix) as Mat4;
    }
    if (forDirections) {
      matrix = mat4.copy(scratch, matrix) as Mat4;
      matrix[12] = matrix[13] = matrix[14] = rigid[12] = rigid[13] = rigid[14] = 0;
    }

    if (method !== "volume") store(palette, at, matrix);
    else for (let column = 0; column < 4; column++) storeProduct(palette, at + 4 * column, matrix, column, rotation);
    if (method !== "linear") store(palette, at + 16, rotation);
    if (method === "volumeApart") storeProduct(palette, at + 20, rigid, 3, rotation);
  }
}
