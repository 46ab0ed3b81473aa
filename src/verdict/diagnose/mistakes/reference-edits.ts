// The changes to given values that several mistakes are made of.
import { mat4 } from "gl-matrix";
import type { BoneOutput } from "../../../../schemas/options.js";
import type { Floats } from "../../../../schemas/values.js";
import { boundsOf } from "../../../core/math/bounds.js";
import { inverseOf, type Mat4, transformPoints } from "../../../core/math/matrix.js";
import type { Reference, ReferenceMesh } from "../../../core/model/reference.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { isPoint } from "../../../runtime/pose/outputs.js";

/** Values of one kind come from one piece of an exporter, so a convention can be wrong in some kinds only. */
export type ValueKind = BoneOutput | "object" | "mesh";

type Undo = (reference: Reference, rig: Rig) => Reference;

export const NO_KINDS: ReadonlySet<ValueKind> = new Set();

/** Changes `matrix`, a copy of a given one. */
export type MatrixUndo = (matrix: Mat4, kind: ValueKind, hasParent: boolean) => unknown;

/** Maps the matrices of bones and objects, but for the `unchanged` kinds. */
export const mapMatrices =
  (undo: MatrixUndo, unchanged: ReadonlySet<ValueKind>): Undo =>
  (reference, { skeleton }) => {
    const { bones, objects } = reference;
    // One buffer for all, as making each its own takes longer than the arithmetic.
    const { buffer } = new Float64Array(16 * (bones.length + objects.length));
    const undone = (value: Mat4, at: number, kind: ValueKind, hasParent: boolean): Mat4 => {
      if (unchanged.has(kind) || value.length < 16) return value;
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

function moved(points: ArrayLike<number>, by: Mat4): Float64Array {
  const out = new Float64Array(points.length);
  transformPoints(out, points, by);
  return out;
}

function moveMesh(given: ReferenceMesh, by: Mat4, turnsNormals: boolean): ReferenceMesh {
  const { positions, normals, bounds } = given;
  const move = (points: Floats | undefined): Floats | undefined => {
    if (!points) return undefined;
    const out = new Float32Array(points.length);
    transformPoints(out, points, by);
    return out;
  };
  return {
    ...given,
    positions: move(positions),
    normals: turnsNormals ? move(normals) : normals,
    bounds: bounds && boundsOf(moved([...bounds.min, ...bounds.max], by)),
  };
}

interface SystemChange {
  /** From Blender's frame to that of the given values: signed axes, or a uniform scale. */
  readonly change: Mat4;
  /** True if each matrix is `C × M × C⁻¹`; false if it is `C × M`, as under a root node that holds `C`. */
  readonly conjugates: boolean;
  readonly turnsNormals: boolean;
}

export function undoSystemChange(
  { change, conjugates, turnsNormals }: SystemChange,
  unchanged: ReadonlySet<ValueKind>,
): Undo {
  const back = inverseOf(change);
  const undoMatrices = mapMatrices((matrix, kind, hasParent) => {
    if (kind === "matrix_parent" && hasParent && !conjugates) return;
    mat4.multiply(matrix, back, matrix);
    if (conjugates || kind === "matrix_skin") mat4.multiply(matrix, matrix, change);
  }, unchanged);
  return (reference, rig) => {
    const { bones, objects, meshes } = undoMatrices(reference, rig);
    return {
      ...reference,
      objects,
      bones: bones.map((given) =>
        isPoint(given.output) && !unchanged.has(given.output) ? { ...given, value: moved(given.value, back) } : given,
      ),
      meshes: unchanged.has("mesh") ? meshes : meshes.map((given) => moveMesh(given, back, turnsNormals)),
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
