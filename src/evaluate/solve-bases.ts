import { mat4 } from "gl-matrix";
import { createMatrix, IDENTITY, inverseOf, type Mat4 } from "../math/matrix.js";
import { createTransform } from "../math/transform.js";
import { channelsToBasis, transformToChannels } from "../model/basis.js";
import type { Reference, ReferenceBone } from "../model/reference.js";
import { ARMATURE } from "../model/rig.js";
import { poseBone } from "../pose/bone.js";
import { createInheritance, inherit } from "../pose/inheritance.js";
import { nearestBasis } from "../pose/nearest-basis.js";
import { isPoint } from "../pose/outputs.js";
import type { Evaluator } from "./evaluator.js";

/**
 * Sets the evaluator's channels and bases to those that come nearest to a reference's matrices, and its pose to what
 * they give without constraints or pins. A bone makes up for its parent's error. One without a matrix keeps its basis.
 */
export function solveBases(evaluator: Evaluator, reference: Reference): void {
  const { rig, state, pose } = evaluator;
  const { skeleton, stance } = rig;
  const worldToArmature = inverseOf(evaluator.evaluate(reference.moment).objectToWorld.at[ARMATURE]);
  evaluator.animate(reference.moment.motion?.kind === "action" ? reference.moment : {});
  state.pins = skeleton.pins;

  const [target, inherited, parts] = [createMatrix(), createInheritance(), createTransform()];
  const inArmature = ({ bone, output, value }: ReferenceBone): Mat4 => {
    if (output === "matrix_world") mat4.multiply(target, worldToArmature, value);
    else if (output === "matrix_skin") mat4.multiply(target, value, skeleton.restToArmature.at[bone]);
    else if (output === "matrix") mat4.copy(target, value);
    else mat4.multiply(target, pose.boneToArmature.at[skeleton.parents[bone]] ?? IDENTITY, value);
    return target;
  };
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
      nearestBasis(parts, inherit(inherited, rig, pose, bone), inArmature(given), skeleton.isConnected[bone] === 1);
      transformToChannels(state.channels, bone, stance.rotationModes[bone], parts);
      channelsToBasis(state.bases.at[bone], state.channels, bone, stance.rotationModes[bone]);
    }
    poseBone(pose, rig, state, bone);
  }
}
