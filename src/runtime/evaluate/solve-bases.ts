import { createTransform } from "../../core/math/transform.js";
import { channelsToBasis, transformToChannels } from "../../core/model/basis.js";
import type { Reference } from "../../core/model/reference.js";
import { poseBone } from "../pose/bone.js";
import { createInheritance, inherit } from "../pose/inheritance.js";
import { nearestBasis } from "../pose/nearest-basis.js";
import { isPoint, poseOfOutput } from "../pose/outputs.js";
import type { Evaluator } from "./evaluator.js";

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
