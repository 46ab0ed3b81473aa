// Euler angles, as constraints read them from matrices.
import { mat4 } from "gl-matrix";
import { normalizeAxes } from "../../core/math/axes.js";
import { type EulerOrder, eulerSolutions, matrixToEuler } from "../../core/math/euler.js";
import { createMatrix, createVector, type Mat4, type Vec3 } from "../../core/math/matrix.js";
import { TURN } from "../../core/math/numbers.js";
import type { Rules } from "../../core/model/rules.js";
import type { BareRig } from "./site.js";

/** The order that a constraint names, or else the node's own, which is XYZ if it does not turn by Euler angles. */
export function eulerOrderOf(rig: BareRig, node: number, named: EulerOrder | "AUTO" = "AUTO"): EulerOrder {
  const mode = named === "AUTO" ? rig.baseChannels.rotationModes[node] : named;
  return mode === "QUATERNION" || mode === "AXIS_ANGLE" ? "XYZ" : mode;
}

const unit = createMatrix();

function unitAxes(m: Mat4): Mat4 {
  mat4.copy(unit, m);
  normalizeAxes(unit);
  return unit;
}

/** Neither shear nor a mirror is taken out first. */
export const anglesOf = (out: Vec3, m: Mat4, order: EulerOrder): Vec3 => matrixToEuler(out, unitAxes(m), order);

const gaps = createVector();

/** Adds whole turns to the angles to bring them near the others, and returns the gap that is left. */
function windTowards(angles: Vec3, near: Vec3, rules: Rules): number {
  const allowed = rules.looseEulerWinding ? 5.1 : Math.PI;
  for (let axis = 0; axis < 3; axis++) {
    const gap = angles[axis] - near[axis];
    if (Math.abs(gap) > allowed) angles[axis] -= TURN * Math.round(gap / TURN);
    gaps[axis] = Math.abs(angles[axis] - near[axis]);
  }
  let total = 0;
  for (let axis = 0; axis < 3; axis++) {
    // Under the loose rule, a smaller gap is closed only if it stands alone.
    const alone = gaps[axis] > 3.2 && gaps[(axis + 1) % 3] < 1.6 && gaps[(axis + 2) % 3] < 1.6;
    if (alone) angles[axis] -= TURN * Math.sign(angles[axis] - near[axis]);
    total += Math.abs(angles[axis] - near[axis]);
  }
  return total;
}

const second = createVector();

/** Of all the angles that give the matrix's rotation, those closest to `near`. */
export function anglesNear(out: Vec3, m: Mat4, order: EulerOrder, near: Vec3, rules: Rules): void {
  eulerSolutions(out, second, unitAxes(m), order);
  if (windTowards(out, near, rules) > windTowards(second, near, rules)) out.set(second);
}
