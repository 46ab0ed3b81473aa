// The changes to given values that several mistakes are made of.
import { mat4 } from "gl-matrix";
import type { BoneOutput } from "../../../../schemas/options.js";
import type { Floats } from "../../../../schemas/values.js";
import { boundsOf } from "../../../core/math/bounds.js";
import { createVector, inverseOf, type Mat4, transformPoints } from "../../../core/math/matrix.js";
import type { Reference, ReferenceBone, ReferenceMesh } from "../../../core/model/reference.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { isPoint } from "../../../runtime/pose/outputs.js";

/** Values of one kind come from one piece of an exporter, so a convention can be wrong in some kinds only. */
export type ValueKind = BoneOutput | "object" | "mesh";

type Undo = (reference: Reference, rig: Rig) => Reference;

export type Kinds = readonly ValueKind[];

/** Maps the matrices of bones and objects, but for the `unchanged` kinds. `undo` changes a copy of a given one. */
export const mapMatrices =
  (undo: (matrix: Mat4, kind: ValueKind, hasParent: boolean) => unknown, unchanged: Kinds): Undo =>
  (reference, { skeleton }) => {
    const { bones, objects } = reference;
    // One buffer for all, as making each its own takes longer than the arithmetic.
    const { buffer } = new Float64Array(16 * (bones.length + objects.length));
    const undone = (value: Mat4, at: number, kind: ValueKind, hasParent: boolean): Mat4 => {
      if (unchanged.includes(kind) || value.length < 16) return value;
      const matrix = new Float64Array(buffer, 16 * at * Float64Array.BYTES_PER_ELEMENT, 16);
      mat4.copy(matrix, value);
      undo(matrix, kind, hasParent);
      return matrix;
    };
    return {
      ...reference,
      bones: bones.map(({ bone, output, value }, at) => ({
        bone,
        output,
        value: undone(value, at, output, skeleton.parents[bone] !== NONE),
      })),
      objects: objects.map(({ object, objectToWorld }, at) => ({
        object,
        objectToWorld: undone(objectToWorld, bones.length + at, "object", false),
      })),
    };
  };

function moved<Points extends Float32Array | Float64Array>(out: Points, points: ArrayLike<number>, by: Mat4): Points {
  transformPoints(out, points, by);
  return out;
}

/**
 * `change` leads from Blender's frame to that of the given values: signed axes, or a uniform scale. If it `conjugates`,
 * each matrix is `C × M × C⁻¹`. Otherwise it is `C × M`, as under a root node that holds `C`.
 */
export function undoSystemChange(
  change: Mat4,
  { conjugates, turnsNormals }: Record<"conjugates" | "turnsNormals", boolean>,
  unchanged: Kinds,
): Undo {
  const back = inverseOf(change);
  const undoMatrices = mapMatrices((matrix, kind, hasParent) => {
    if (kind === "matrix_parent" && hasParent && !conjugates) return;
    mat4.multiply(matrix, back, matrix);
    if (conjugates || kind === "matrix_skin") mat4.multiply(matrix, matrix, change);
  }, unchanged);
  const move = (points?: Floats) => points && moved(new Float32Array(points.length), points, back);
  const moveMesh = ({ mesh, positions, normals, bounds }: ReferenceMesh): ReferenceMesh => ({
    mesh,
    positions: move(positions),
    normals: turnsNormals ? move(normals) : normals,
    bounds: bounds && boundsOf(moved(new Float64Array(6), [...bounds.min, ...bounds.max], back)),
  });
  const movePoint = (given: ReferenceBone): ReferenceBone =>
    isPoint(given.output) && !unchanged.includes(given.output)
      ? { ...given, value: moved(createVector(), given.value, back) }
      : given;
  return (reference, rig) => {
    const { bones, meshes, ...others } = undoMatrices(reference, rig);
    return {
      ...others,
      bones: bones.map(movePoint),
      meshes: unchanged.includes("mesh") ? meshes : meshes.map(moveMesh),
    };
  };
}

/** Reads what was given as one output as another. */
export const relabel =
  (from: BoneOutput, to: BoneOutput, rootsToo = true): Undo =>
  (reference, { skeleton }) => ({
    ...reference,
    bones: reference.bones.map((given) =>
      given.output === from && (rootsToo || skeleton.parents[given.bone] !== NONE) ? { ...given, output: to } : given,
    ),
  });

/** Reads the meshes' values that were given in one space as in another. */
export const respace =
  (from: Reference["space"], to: Reference["space"]): Undo =>
  (reference) =>
    reference.space === from ? { ...reference, space: to } : reference;
