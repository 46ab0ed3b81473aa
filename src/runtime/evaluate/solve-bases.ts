// From a pose back to the bases that Blender can hold: translation, rotation and scale.
import { mat4 } from "gl-matrix";
import { axisDot, isSingular, scaleAxis } from "../../core/math/axes.js";
import { copyTranslation, createMatrix, inverseOf, type Mat4, product } from "../../core/math/matrix.js";
import { nearestTransform } from "../../core/math/nearest-transform.js";
import { compose, createTransform, type Transform } from "../../core/math/transform.js";
import { channelsToBasis, transformToChannels } from "../../core/model/basis.js";
import type { Reference } from "../../core/model/reference.js";
import { basisToPose, poseBone, poseToBasis } from "../pose/bone.js";
import { createInheritance, type Inheritance, inherit } from "../pose/inheritance.js";
import { isPoint, poseOfOutput } from "../pose/outputs.js";
import type { Evaluator } from "./evaluator.js";

const PROJECTIONS = 40;

/** `(AᵀA + εI)⁻¹ Aᵀ` of a matrix's axes: it inverts what can be inverted, and sends the rest to zero. */
function pseudoInverse(m: Mat4): Mat4 {
  const transposed = createMatrix();
  const normal = createMatrix();
  const damping = 1e-9 * (axisDot(m, 0, 0) + axisDot(m, 1, 1) + axisDot(m, 2, 2));
  for (let a = 0; a < 3; a++) {
    for (let b = 0; b < 3; b++) {
      transposed[4 * a + b] = m[4 * b + a];
      normal[4 * a + b] = axisDot(m, a, b) + (a === b ? damping : 0);
    }
  }
  return product(inverseOf(normal), transposed);
}

/** A flat parent hides part of the basis. This closes the gap that shows, drops shear, and repeats. */
function solveUnderSingular(out: Transform, inherited: Inheritance, target: Mat4): void {
  const [ofAxes, ofOrigin] = [pseudoInverse(inherited.axes), pseudoInverse(inherited.origin)];
  const [basis, gap, step] = [createMatrix(), createMatrix(), createMatrix()];
  for (let round = 0; round < PROJECTIONS; round++) {
    basisToPose(gap, inherited, basis);
    mat4.subtract(gap, target, gap);
    mat4.multiply(step, ofAxes, gap);
    for (const [axis, scale] of inherited.postScale.entries()) scaleAxis(step, axis, scale === 0 ? 0 : 1 / scale);
    mat4.multiply(gap, ofOrigin, gap);
    copyTranslation(step, gap);
    mat4.add(basis, basis, step);
    compose(basis, nearestTransform(out, basis));
  }
}

const exact = createMatrix();

/** The basis that comes nearest to an armature-space pose. */
function nearestBasis(out: Transform, inherited: Inheritance, target: Mat4, isConnected: boolean): Transform {
  const isRegular =
    !isSingular(inherited.axes) && !isSingular(inherited.origin) && poseToBasis(exact, inherited, target);
  if (isRegular) nearestTransform(out, exact);
  else solveUnderSingular(out, inherited, target);
  if (isConnected) out.location.fill(0);
  return out;
}

/**
 * Sets the evaluator's channels and bases to those that come nearest to a reference's matrices, and its pose to what
 * they give without constraints or pins. A bone makes up for its parent's error. One without a matrix keeps its basis.
 */
export function solveBases(evaluator: Evaluator, reference: Reference): void {
  const { rig, state, pose } = evaluator;
  const { skeleton, baseChannels } = rig;
  evaluator.evaluate(reference.moment);
  evaluator.animate(reference.moment.motion?.kind === "action" ? reference.moment : {});
  state.pins = skeleton.pins;

  const [inherited, parts] = [createInheritance(), createTransform()];

  // Reversed, so that of a bone's several matrices the most direct one is kept.
  const wanted = new Map(
    reference.bones
      .filter(({ output }) => !isPoint(output))
      .toReversed()
      .map((given) => [given.bone, given]),
  );

  for (let bone = 0; bone < skeleton.count; bone++) {
    const given = wanted.get(bone);
    if (given) {
      const target = poseOfOutput(given, rig, pose);
      nearestBasis(parts, inherit(inherited, rig, pose, bone), target, skeleton.isConnected[bone] === 1);
      transformToChannels(state.channels, bone, baseChannels.rotationModes[bone], parts);
      channelsToBasis(state.bases.at[bone], state.channels, bone, baseChannels.rotationModes[bone]);
    }
    poseBone(pose, rig, state, bone);
  }
}
