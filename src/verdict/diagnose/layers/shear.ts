// Names the loss of shear, which a node's translation, rotation and scale cannot hold.

import { axisLength, isSingular, shearOf } from "../../../core/math/axes.js";
import { createMatrix, inverseOf, type Mat4, product } from "../../../core/math/matrix.js";
import type { Difference } from "../../difference/difference.js";
import { spread } from "../../pairing/spread.js";
import { withoutShear, withShearFix } from "../causes/scale.js";
import type { Suspect } from "./clip.js";
import { FAULTS } from "./faults.js";

/** Rounding leaves less shear than this. */
const LEAST_SHEAR = 2e-6;

export const isSheared = (matrix: Mat4): boolean => !isSingular(matrix) && shearOf(matrix) > LEAST_SHEAR;

/** Programs split a sheared matrix in many ways. All keep each axis's length, and turn none by much more than the shear. */
export function isSplitOf(wanted: Mat4, found: Mat4): boolean {
  const mostTurn = 2 * shearOf(wanted) + LEAST_SHEAR;
  const fits = (axis: number): boolean => {
    const length = axisLength(wanted, axis);
    const apart = Math.hypot(...[0, 1, 2].map((row) => wanted[4 * axis + row] - found[4 * axis + row]));
    return Math.abs(axisLength(found, axis) / length - 1) < 1e-3 && apart < mostTurn * length;
  };
  return !isSheared(found) && [0, 1, 2].every(fits);
}

const scratch = createMatrix();

export function nameShear({ rests, pairing }: Difference, suspect: Suspect): void {
  const { series } = suspect;
  const { node, shapeKey } = series.keyable;
  const sheared = shapeKey
    ? []
    : [...series.units.keys()].filter((at) => isSheared(suspect.expected(at, series.wanted(at, scratch))));
  if (sheared.length === 0 || spread(sheared, 12).some((at) => isSheared(series.found(at)))) return;

  const [rest, fromRest] = [rests.inParent[node], inverseOf(rests.inParent[node])];
  // Blender's FBX exporter splits the matrix in the parent, and its glTF exporter the one in the bone's rest.
  const isFbx = pairing.files.format.name === "fbx";
  const usual = (value: Mat4): Mat4 =>
    withoutShear(isFbx ? value.slice() : product(rest, withoutShear(product(fromRest, value))));
  const asFound = (value: Mat4, at: number): Mat4 => {
    const found = series.found(at);
    return isSplitOf(value, found) ? found.map((entry, i) => (i < 12 ? entry : value[i])) : usual(value);
  };
  // To take the file's own split would hide the corners by which an FBX's thinned keys are known.
  const way = isFbx && pairing.files.generator?.includes("Blender") ? usual : asFound;
  const lost = { ...FAULTS.SHEAR_LOST, describe: withShearFix(pairing.source.rig, FAULTS.SHEAR_LOST.describe) };
  suspect.add(lost, (value, at) => (isSheared(value) ? way(value, at) : value));
}
