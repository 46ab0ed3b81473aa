// Preparing a mesh takes as long as skinning it many times, so those who only read a rig's poses share an evaluator.
import type { Pose } from "../../core/model/frame.js";
import type { Moment } from "../../core/model/motion.js";
import { oncePer } from "../../core/model/once-per.js";
import type { Rig } from "../../core/model/rig.js";
import { bonesOfSkins } from "../skin/deformations.js";
import { Evaluator } from "./evaluator.js";

/** Nobody writes to its state or pose, so it need not evaluate the same moment twice in a row. */
class SharedEvaluator extends Evaluator {
  #last: Moment | undefined;

  override evaluate(moment: Moment): Pose {
    if (this.#last && this.#last.motion === moment.motion && this.#last.frame === moment.frame) return this.pose;
    this.#last = undefined;
    super.evaluate(moment);
    this.#last = moment;
    return this.pose;
  }
}

export const sharedEvaluator = oncePer((rig: Rig): Evaluator => new SharedEvaluator(rig));

/** Its objects and meshes are right, but it may skip the bones that they do not depend on. */
export const sharedSkinEvaluator = oncePer((rig: Rig): Evaluator => new SharedEvaluator(rig, bonesOfSkins(rig)));
