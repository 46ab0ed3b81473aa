// Mistakes about rows and columns, units and axes. Most can be read off the given values.
import { mat4 } from "gl-matrix";
import { figure } from "../../../core/issues/wording.js";
import type { SignedAxes } from "../../../core/math/coordinate-axes.js";
import { AXES_PRESETS, nearestAxes, placeOf, SAME_AXES, signedAxes } from "../../../core/math/coordinate-axes.js";
import { determinant, inverseOf, type Mat4, product, scaling } from "../../../core/math/matrix.js";
import { NONE } from "../../../core/model/skeleton.js";
import { notAffine } from "../../../runtime/compare/pose-differences.js";
import { saying } from "../fault.js";
import { skinByOtherBones } from "../mistakes/mesh-edits.js";
import { type Mistake, rare } from "../mistakes/mistake.js";
import { type Kinds, mapMatrices, undoSystemChange } from "../mistakes/reference-edits.js";
import type { Detectors } from "../search/detector.js";
import type { Trial } from "../search/trial.js";

function transposeAxes(m: Mat4): void {
  [m[1], m[4], m[2], m[8], m[6], m[9]] = [m[4], m[1], m[8], m[2], m[9], m[6]];
}

const axesTransposed = (unchanged: Kinds): Mistake => ({
  undo: mapMatrices(transposeAxes, unchanged),
  describe: saying("The 3×3 part of each matrix is transposed, though its translation is in place.", { part: "axes" }),
});

const transposedInSkinning: Mistake = {
  skin: skinByOtherBones((matrix, rest, inverseRest) => {
    mat4.transpose(matrix, mat4.multiply(matrix, matrix, inverseRest));
    matrix[3] = matrix[7] = matrix[11] = 0;
    mat4.multiply(matrix, matrix, rest);
  }),
  describe: saying("The vertices were skinned with transposed matrices.", { part: "skinning" }),
};

function inferTransposed(trial: Trial): Mistake[] {
  if (!trial.wrongValues.some(({ theirs }) => theirs.length === 16 && notAffine(theirs as Mat4) > 1e-6)) return [];
  const describe = saying("The matrices are transposed: their translations are in the bottom row.", { part: "matrix" });
  return [{ undo: mapMatrices((matrix) => mat4.transpose(matrix, matrix), trial.rightKinds), describe }];
}

const RATIOS: [factor: number, small: string, large: string][] = [
  [100, "centimetres", "metres"],
  [1000, "millimetres", "metres"],
  [10, "millimetres", "centimetres"],
  [1 / 0.0254, "inches", "metres"],
  [1 / 0.3048, "feet", "metres"],
  [1 / 0.01905, "Source units", "metres"],
  [2.54, "centimetres", "inches"],
];

export const KNOWN_UNIT_RATIOS = RATIOS.flatMap(([factor]) => [factor, 1 / factor]);
const UNIT_NAMES = RATIOS.flatMap(([, small, large]) => [`${small} for ${large}`, `${large} for ${small}`]);

function scaledBy(factor: number, conjugates: boolean, unchanged: Kinds): Mistake {
  const units = UNIT_NAMES[KNOWN_UNIT_RATIOS.indexOf(factor)];
  const message = `Lengths are ${figure(factor)} times the rig's${units ? `, as with ${units}` : ""}.`;
  const describe = saying(message, { factor: Number(factor.toPrecision(6)) });
  return { undo: undoSystemChange(scaling(factor), { conjugates, turnsNormals: false }, unchanged), describe };
}

/** Distances from the origin do not depend on the axes. An unknown factor needs several places to agree on it. */
function inferUnit(trial: Trial): Mistake[] {
  const lengths = trial.wrongValues
    .map(({ ours, theirs }) => [Math.hypot(...placeOf(ours)), Math.hypot(...placeOf(theirs))])
    .filter(([ours]) => ours > 10 * trial.sample.tolerance);
  const total = (side: number): number => lengths.reduce((sum, pair) => sum + pair[side], 0);
  const mean = total(1) / total(0);
  const isNear = (factor: number, share: number): boolean => Math.abs(Math.log(factor / mean)) < share;
  const places = new Set(lengths.map(([ours]) => ours.toPrecision(3))).size;
  const isAgreed = places >= 3 && lengths.every(([ours, theirs]) => isNear(theirs / ours, 1e-3));
  const known = KNOWN_UNIT_RATIOS.find((factor) => isNear(factor, isAgreed ? 5e-6 : 0.12));
  const factor = known ?? (isAgreed && !isNear(1, 2e-3) && mean);
  if (!factor) return [];

  // The determinants tell whether the axes are scaled too. The misfit cannot, while the axes are also turned.
  const wrong = trial.wrongValues.find(({ kind }) => kind === "matrix" || kind === "matrix_world" || kind === "object");
  const growth = wrong ? Math.cbrt(Math.abs(determinant(wrong.theirs as Mat4) / determinant(wrong.ours as Mat4))) : 0;
  const isTold = growth > 0 && growth < Infinity;
  const forms = isTold ? [Math.abs(Math.log(growth)) < Math.abs(Math.log(growth / factor))] : [true, false];
  return forms.map((conjugates) => scaledBy(factor, conjugates, trial.rightKinds));
}

function inAxes({ text, matrix }: SignedAxes, unchanged: Kinds): Mistake[] {
  const preset = [...AXES_PRESETS].find(([, axes]) => axes === text)?.[0];
  const mirrored = determinant(matrix) < 0;
  const notes = `${preset ? ` (the preset ${preset})` : ""}${mirrored ? ", which is a mirror image" : ""}`;
  const describe = saying(`The rig's +X, +Y and +Z lie along ${text}${notes}.`, { axes: text, mirrored });
  const undoOf = (conjugates: boolean) => undoSystemChange(matrix, { conjugates, turnsNormals: true }, unchanged);
  return [false, true].map((conjugates) => ({ undo: undoOf(conjugates), describe }));
}

/** How well the places must line up, as a cosine, for other axes to be worth trying. */
const LINED_UP = 0.9;
const MOST_TIED = 6;

/** The axes that best take our places to theirs, whatever the unit. Places on one line leave a tie. */
function inferAxes(trial: Trial): Mistake[] {
  const correlation = new Float64Array(16);
  let [ourSize, theirSize] = [0, 0];
  for (const wrong of trial.wrongValues) {
    const [ours, theirs] = [placeOf(wrong.ours), placeOf(wrong.theirs)];
    for (let column = 0; column < 3; column++) {
      for (let row = 0; row < 3; row++) correlation[4 * column + row] += theirs[row] * ours[column];
      ourSize += ours[column] ** 2;
      theirSize += theirs[column] ** 2;
    }
  }
  const { nearest, agreement } = nearestAxes(correlation);
  const tied = agreement >= LINED_UP * Math.sqrt(ourSize * theirSize) ? nearest.slice(0, MOST_TIED) : [];
  return tied.flatMap((axes) => (axes.text === SAME_AXES ? [] : inAxes(axes, trial.rightKinds)));
}

/** Bones along X, -X, Z and -Z, as exporters make them. */
const USUAL_BONE_AXES = ["y,-x,z", "-y,x,z", "x,-z,y", "x,z,-y"].map(signedAxes);

const ofBoneAxes = ({ text }: SignedAxes, more = "") =>
  saying(`Each bone's X, Y and Z are Blender's ${text}${more}.`, { axes: text });

function turned(turn: SignedAxes, unchanged: Kinds): Mistake {
  const back = inverseOf(turn.matrix);
  const undo = (matrix: Mat4, kind: string, hasParent: boolean): void => {
    mat4.multiply(matrix, matrix, back);
    // Within its parent, a bone is turned at both ends.
    if (kind === "matrix_parent" && hasParent) mat4.multiply(matrix, turn.matrix, matrix);
  };
  return { undo: mapMatrices(undo, [...unchanged, "object", "matrix_skin"]), describe: ofBoneAxes(turn) };
}

const turnedInSkinning = (turn: SignedAxes): Mistake => ({
  rare: true,
  skin: skinByOtherBones((matrix) => mat4.multiply(matrix, matrix, turn.matrix)),
  describe: ofBoneAxes(turn, ", but its inverse bind is not turned to match"),
});

function inferBoneAxes(trial: Trial): Mistake[] {
  const { parents } = trial.sample.rig.skeleton;
  const matrices = trial.wrongValues.filter(({ kind }) => /^matrix(_world|_parent)?$/.test(kind));
  const direct = matrices.filter(({ kind, bone = 0 }) => kind !== "matrix_parent" || parents[bone] === NONE);
  if (direct.length === 0) return matrices.length > 0 ? USUAL_BONE_AXES.map((to) => turned(to, trial.rightKinds)) : [];
  const sum = new Float64Array(16);
  for (const { ours, theirs } of direct) mat4.add(sum, sum, product(inverseOf(ours as Mat4), theirs as Mat4));
  const { nearest, agreement } = nearestAxes(sum);
  const isClear = Math.abs(agreement / direct.length - 3) < 0.5 && nearest[0].text !== SAME_AXES;
  return isClear ? [turned(nearest[0], trial.rightKinds)] : [];
}

export const CONVENTIONS: Detectors = {
  TRANSPOSED: ({ trial }) => [axesTransposed([]), rare(axesTransposed(trial.rightKinds)), rare(transposedInSkinning)],
  // Bounds alone give nothing to fit.
  UNIT_SCALE: ({ trial }) =>
    trial.wrongValues.length > 0 ? [] : KNOWN_UNIT_RATIOS.map((factor) => rare(scaledBy(factor, true, []))),
  // The commonest change is also tried without evidence, for when another mistake spoils the fit.
  AXES: () => inAxes(signedAxes("x,-z,y"), []),
  BONE_AXES: ({ references }) =>
    references.some(({ meshes }) => meshes.length > 0) ? USUAL_BONE_AXES.map(turnedInSkinning) : [],
};

export const INFERRED_CONVENTIONS: Detectors<Trial> = {
  TRANSPOSED: inferTransposed,
  UNIT_SCALE: inferUnit,
  AXES: inferAxes,
  BONE_AXES: inferBoneAxes,
};
