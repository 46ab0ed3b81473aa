// Where rounding decides Blender's own pose, no exporter could match ours. There the export's rotation is accepted.

import type { IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import { axisLength, normalizeAxes, scaleAxes } from "../../../core/math/axes.js";
import { copyTranslation, inverseOf, type Mat4, product } from "../../../core/math/matrix.js";
import { slotOf } from "../../../core/model/channels.js";
import { atMoment, momentDetails, momentKey } from "../../../core/model/moment.js";
import type { Moment } from "../../../core/model/motion.js";
import type { Reference } from "../../../core/model/reference.js";
import { ARMATURE, type Rig } from "../../../core/model/rig.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { bonesWithUndefinedAim } from "../../checks/undefined-aims.js";

/** Blender's curves are good to about 1e-6, which turns a quaternion this short by a thousandth of a radian. */
const SHORTEST_QUATERNION = 2e-3;

/** Plays a rig for comparing with an export. */
export class RoundingAwarePlayer {
  /** Its rig has the accepted rotations as stand-ins, so that the diagnosis sees the same poses. */
  readonly evaluator: Evaluator;
  /** The keys of the moments at which rounding decides. */
  readonly undecided = new Set<string>();
  readonly #standIns: Map<string, ReadonlyMap<number, Mat4>>;

  constructor(
    rig: Rig,
    private readonly issues: IssueList,
  ) {
    this.#standIns = new Map(rig.standIns);
    this.evaluator = new Evaluator({ ...rig, standIns: this.#standIns });
  }

  #undecidedBones({ motion }: Moment): number[] {
    const { rig, state } = this.evaluator;
    if (motion?.kind === "clip") return [];
    const bones = bonesWithUndefinedAim(this.evaluator);
    for (const node of motion?.nodes ?? []) {
      if (node >= rig.skeleton.count || rig.baseChannels.rotationModes[node] !== "QUATERNION") continue;
      const at = slotOf(node, "rotation_quaternion");
      const { channels } = state;
      const square = channels[at] ** 2 + channels[at + 1] ** 2 + channels[at + 2] ** 2 + channels[at + 3] ** 2;
      if (square < SHORTEST_QUATERNION ** 2) bones.push(node);
    }
    return bones;
  }

  evaluate({ moment, bones }: Reference): void {
    const { evaluator } = this;
    evaluator.evaluate(moment);
    const undecided = this.#undecidedBones(moment);
    for (const { bone, value } of undecided.length > 0 ? bones.filter((each) => undecided.includes(each.bone)) : []) {
      const { boneToArmature, objectToWorld } = evaluator.pose;
      const own = boneToArmature.at[bone];
      const pinned = product(inverseOf(objectToWorld.at[ARMATURE]), value);
      normalizeAxes(pinned);
      scaleAxes(
        pinned,
        [0, 1, 2].map((axis) => axisLength(own, axis)),
      );
      copyTranslation(pinned, own);
      this.#standIns.set(momentKey(moment), new Map([...evaluator.state.pins, [bone, pinned]]));
      this.undecided.add(momentKey(moment));
      evaluator.evaluate(moment);
      const { name } = evaluator.rig.skeleton.bones[bone];
      const message = `Rounding decides the rotation of ${quote(name)}${atMoment(moment)} in Blender, so the export's was accepted.`;
      this.issues.add("ROUNDING_DECIDES", message, { bone: name, ...momentDetails(moment) }, name);
    }
  }
}
