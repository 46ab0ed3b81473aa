// The way into the armature's space, where bones deform, and the way out to the space that was asked for.
import { mat4, vec3 } from "gl-matrix";
import type { SpaceName } from "../../../schemas/expected.js";
import { getAxis, isSingular, setAxis } from "../../core/math/axes.js";
import { createMatrix, createVector, determinant, invert, type Mat4 } from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import { ARMATURE } from "../../core/model/rig.js";
import type { Rules } from "../../core/model/rules.js";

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

/** Blender makes a flat matrix invertible by adding 1e-8 to the diagonal of its axes. */
const nudged = (m: Mat4): Mat4 => m.map((value, i) => (i % 5 === 0 && i < 15 ? value + 1e-8 : value));

/** `out` = from the space of `object` to `space`, for the mesh that is placed as `meshObject`. */
function toSpace(out: Mat4, { objectToWorld }: Pose, object: number, space: SpaceName, meshObject: number): void {
  const target = space === "armature" ? ARMATURE : meshObject;
  if (space === "world") mat4.copy(out, objectToWorld.at[object]);
  else if (target === object) mat4.identity(out);
  else mat4.multiply(out, invertOrCollapse(inverse, objectToWorld.at[target]), objectToWorld.at[object]);
}

/** A named space, or any other as the affine matrix that leads to it from the world. */
export type OutputSpace = SpaceName | Mat4;

export function placeMesh(out: Placement, mesh: Mesh, pose: Pose, space: OutputSpace, rules: Rules): Placement {
  const { meshToArmature, armatureToSpace } = out;
  if (typeof space !== "string") {
    placeMesh(out, mesh, pose, "world", rules);
    mat4.multiply(armatureToSpace, space, armatureToSpace);
    return out;
  }
  if (!mesh.modifier) {
    mat4.identity(meshToArmature);
    toSpace(armatureToSpace, pose, mesh.object, space, mesh.object);
    return out;
  }
  toSpace(meshToArmature, pose, mesh.object, "armature", mesh.object);
  const meshToWorld = pose.objectToWorld.at[mesh.object];
  const isFlat = !mesh.inverseBinds && isSingular(meshToWorld);
  toSpace(armatureToSpace, pose, isFlat ? mesh.object : ARMATURE, space, mesh.object);
  if (!isFlat) return out;
  // Blender hands the result back in the mesh's own space, and a flat mesh has no true inverse to get there by.
  if (rules.collapsesFlatMeshes) invertOrCollapse(inverse, meshToWorld);
  else invert(inverse, nudged(meshToWorld));
  mat4.multiply(armatureToSpace, armatureToSpace, mat4.multiply(inverse, inverse, pose.objectToWorld.at[ARMATURE]));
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
