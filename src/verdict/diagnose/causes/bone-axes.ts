import { mat4 } from "gl-matrix";
import { inverseOf, type Mat4, product } from "../../../core/math/matrix.js";
import { nearestAxes, SAME_AXES, type SignedAxes, signedAxes } from "../../../core/math/signed-axes.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { CauseDetector } from "../detector.js";
import { skinByOtherPose } from "../mistakes/mesh-edits.js";
import { type Mistake, saying } from "../mistakes/mistake.js";
import { type MatrixUndo, mapMatrices, type ValueKind } from "../mistakes/reference-edits.js";

/** Bones along X, -X, Z and -Z, as exporters make them. */
const USUAL = ["y,-x,z", "-y,x,z", "x,-z,y", "x,z,-y"].map(signedAxes);

const describe = ({ text }: SignedAxes, what: string): Mistake["describe"] =>
  saying(`Each bone's X, Y and Z are Blender's ${text}${what}.`, { axes: text });

function turned(turn: SignedAxes, right: ReadonlySet<ValueKind>): Mistake {
  const back = inverseOf(turn.matrix);
  const undo: MatrixUndo = (matrix, kind, hasParent) => {
    mat4.multiply(matrix, matrix, back);
    // Within its parent, a bone is turned at both ends.
    if (kind === "matrix_parent" && hasParent) mat4.multiply(matrix, turn.matrix, matrix);
  };
  return { undo: mapMatrices(undo, new Set([...right, "object", "matrix_skin"])), describe: describe(turn, "") };
}

const turnedInSkinning = (turn: SignedAxes): Mistake => ({
  rare: true,
  skin: skinByOtherPose(({ boneToArmature }) => {
    for (const matrix of boneToArmature.at) mat4.multiply(matrix, matrix, turn.matrix);
  }),
  describe: describe(turn, ", but its inverse bind is not turned to match"),
});

export const boneAxes: CauseDetector = {
  code: "BONE_AXES",
  propose: ({ references }) => (references.some(({ meshes }) => meshes.length > 0) ? USUAL.map(turnedInSkinning) : []),
  infer(result) {
    const { parents } = result.samples.rig.skeleton;
    const matrices = result.wrongValues.filter(
      ({ bone, theirs, kind }) => bone !== undefined && theirs.length === 16 && kind !== "matrix_skin",
    );
    const direct = matrices.filter(({ kind, bone = 0 }) => kind !== "matrix_parent" || parents[bone] === NONE);
    if (direct.length === 0) return matrices.length > 0 ? USUAL.map((turn) => turned(turn, result.rightKinds)) : [];
    const sum = new Float64Array(16);
    for (const { ours, theirs } of direct) mat4.add(sum, sum, product(inverseOf(ours as Mat4), theirs as Mat4));
    const { nearest, agreement } = nearestAxes(sum);
    const isClear = Math.abs(agreement / direct.length - 3) < 0.5 && nearest[0].text !== SAME_AXES;
    return isClear ? [turned(nearest[0], result.rightKinds)] : [];
  },
};
