import { AXES_PRESETS } from "../../../core/math/coordinate-axes.js";
import { determinant } from "../../../core/math/matrix.js";
import { nearestAxes, placeOf, SAME_AXES, type SignedAxes, signedAxes } from "../../../core/math/signed-axes.js";
import type { CauseDetector } from "../detector.js";
import { type Mistake, saying } from "../mistakes/mistake.js";
import { NO_KINDS, undoSystemChange, type ValueKind } from "../mistakes/reference-edits.js";
import type { WrongValue } from "../search/hypothesis-result.js";

/** How well the places must line up, as a cosine, for other axes to be worth trying. */
const LINED_UP = 0.9;
const MOST_TIED = 6;

function inAxes({ text, matrix }: SignedAxes, unchanged: ReadonlySet<ValueKind>): Mistake[] {
  const preset = [...AXES_PRESETS].find(([, axes]) => axes === text)?.[0];
  const mirrored = determinant(matrix) < 0;
  const notes = `${preset ? ` (the preset ${preset})` : ""}${mirrored ? ", which is a mirror image" : ""}`;
  const describe = saying(`The rig's +X, +Y and +Z lie along ${text}${notes}.`, { axes: text, mirrored });
  return [false, true].map((conjugates) => ({
    undo: undoSystemChange({ change: matrix, conjugates, turnsNormals: true }, unchanged),
    describe,
  }));
}

/** The axes that best take our places to theirs, whatever the unit. Places on one line leave a tie. */
function likeliestAxes(wrongValues: readonly WrongValue[]): SignedAxes[] {
  const correlation = new Float64Array(16);
  let [ourSize, theirSize] = [0, 0];
  for (const wrong of wrongValues) {
    const [ours, theirs] = [placeOf(wrong.ours), placeOf(wrong.theirs)];
    for (let column = 0; column < 3; column++) {
      for (let row = 0; row < 3; row++) correlation[4 * column + row] += theirs[row] * ours[column];
      ourSize += ours[column] ** 2;
      theirSize += theirs[column] ** 2;
    }
  }
  const { nearest, agreement } = nearestAxes(correlation);
  return agreement >= LINED_UP * Math.sqrt(ourSize * theirSize) ? nearest.slice(0, MOST_TIED) : [];
}

export const axes: CauseDetector = {
  code: "AXES",
  // The commonest change is also tried without evidence, for when another mistake spoils the fit.
  propose: () => inAxes(signedAxes("x,-z,y"), NO_KINDS),
  infer(result) {
    const found = likeliestAxes(result.wrongValues).filter(({ text }) => text !== SAME_AXES);
    const unchanged = found.length > 0 ? result.rightKinds : NO_KINDS;
    return found.flatMap((other) => inAxes(other, unchanged));
  },
};
