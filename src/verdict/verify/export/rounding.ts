import type { IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import { atMoment, momentDetails, momentKey } from "../../../core/model/moment.js";
import type { Reference } from "../../../core/model/reference.js";
import type { Rig } from "../../../core/model/rig.js";
import { evaluateAsRounded } from "../../../runtime/compare/rounding.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";

/** Plays a rig beside an export. The accepted rotations become stand-ins, so that the diagnosis sees the same poses. */
export function roundingAwarePlayer(rig: Rig, issues?: IssueList): [Evaluator, evaluate: (joints: Reference) => void] {
  const standIns = new Map(rig.standIns);
  const evaluator = new Evaluator({ ...rig, standIns });
  const evaluate = (joints: Reference): void => {
    const { moment } = joints;
    for (const bone of evaluateAsRounded(evaluator, joints)) {
      standIns.set(momentKey(moment), evaluator.state.pins);
      const { name } = rig.skeleton.bones[bone];
      const message = `Rounding decides the rotation of ${quote(name)}${atMoment(moment)} in Blender, so the export's was accepted.`;
      issues?.add("ROUNDING_DECIDES", message, { bone: name, ...momentDetails(moment) }, name);
    }
  };
  return [evaluator, evaluate];
}
