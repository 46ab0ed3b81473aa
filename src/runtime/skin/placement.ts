// The way into the armature's space, where bones deform, and the way out to the space that was asked for.
import { mat4, vec3 } from "gl-matrix";
import type { Space } from "../../../schemas/expected.js";
import { getAxis, isSingular, setAxis } from "../../core/math/axes.js";
import { createMatrix, createVector, determinant, invert, type Mat4 } from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import { ARMATURE } from "../../core/model/rig.js";

export interface Placement {
  readonly meshToArmature: Mat4;
  readonly armatureToSpace: Mat4;
}

export const createPlacement = (): Placement => ({ meshToArmature: createMatrix(), armatureToSpace: createMatrix() });

/** Blender takes the inverse of a singular matrix to be zero, which puts every point at the origin. */
function invertOrCollapse(out: Mat4, m: Mat4): Mat4 {
  if (isSingular(m) || !invert(out, m)) out.fill(0);
  out[15] = 1;
  return out;
}

const inverse = createMatrix();

/** `out` = from the space of `object` to `space`, for the mesh that is placed as `meshObject`. */
function toSpace(out: Mat4, { objectToWorld }: Pose, object: number, space: Space, meshObject: number): void {
  const target = space === "armature" ? ARMATURE : meshObject;
  if (space === "world") mat4.copy(out, objectToWorld.at[object]);
  else if (target === object) mat4.identity(out);
  else mat4.multiply(out, invertOrCollapse(inverse, objectToWorld.at[target]), objectToWorld.at[object]);
}

/** A named space, or any other as the affine matrix that leads to it from the world. */
export type OutputSpace = Space | Mat4;

export function placeMesh(out: Placement, mesh: Mesh, pose: Pose, space: OutputSpace): Placement {
  const { meshToArmature, armatureToSpace } = out;
  if (typeof space !== "string") {
    placeMesh(out, mesh, pose, "world");
    mat4.multiply(armatureToSpace, space, armatureToSpace);
    return out;
  }
  if (!mesh.modifier) {
    mat4.identity(meshToArmature);
    toSpace(armatureToSpace, pose, mesh.object, space, mesh.object);
    return out;
  }
  toSpace(meshToArmature, pose, mesh.object, "armature", mesh.object);
  // Blender hands the result back in the mesh's own space, so a flattened mesh shrinks to its origin.
  const collapses = !mesh.inverseBinds && isSingular(pose.objectToWorld.at[mesh.object]);
  toSpace(armatureToSpace, pose, collapses ? mesh.object : ARMATURE, space, mesh.object);
  if (collapses) armatureToSpace.fill(0, 0, 12);
  return out;
}

const first = createVector();
const second = createVector();

/** What keeps normals square to a surface under `m`: its inverse transpose, scaled to keep volume. */
export function normalMatrix(out: Mat4, m: Mat4): void {
  const volume = determinant(m);
  const factor = volume === 0 ? 1 : Math.sign(volume) / Math.cbrt(volume) ** 2;
  mat4.identity(out);
  for (let axis = 0; axis < 3; axis++) {
    vec3.cross(first, getAxis(first, m, (axis + 1) % 3), getAxis(second, m, (axis + 2) % 3));
    setAxis(out, axis, vec3.scale(first, first, factor));
  }
}
