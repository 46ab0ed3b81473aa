import type { IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import type { Mat4 } from "../../../core/math/matrix.js";
import { atMoment, momentDetails, momentKey } from "../../../core/model/moment.js";
import type { Reference } from "../../../core/model/reference.js";
import type { Rig } from "../../../core/model/rig.js";
import { evaluateAsRounded } from "../../../runtime/compare/rounding.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";

/** Plays a rig for comparing with an export. */
export class RoundingAwarePlayer {
  /** Its rig has the accepted rotations as stand-ins, so that the diagnosis sees the same poses. */
  readonly evaluator: Evaluator;
  readonly #standIns: Map<string, ReadonlyMap<number, Mat4>>;

  constructor(
    rig: Rig,
    private readonly issues: IssueList,
  ) {
    this.#standIns = new Map(rig.standIns);
    this.evaluator = new Evaluator({ ...rig, standIns: this.#standIns });
  }

  evaluate(reference: Reference): void {
    const [{ evaluator }, { moment }] = [this, reference];
    for (const bone of evaluateAsRounded(evaluator, reference)) {
      this.#standIns.set(momentKey(moment), evaluator.state.pins);
      const { name } = evaluator.rig.skeleton.bones[bone];
      const message = `Rounding decides the rotation of ${quote(name)}${atMoment(moment)} in Blender, so the export's was accepted.`;
      this.issues.add("ROUNDING_DECIDES", message, { bone: name, ...momentDetails(moment) }, name);
    }
  }
}
