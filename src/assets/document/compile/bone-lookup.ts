import type { Bone } from "../../../../schemas/bone.js";
import type { BoneReference } from "../../../../schemas/values.js";
import type { Code } from "../../../core/issues/codes.js";
import type { IssueDetails, IssueList } from "../../../core/issues/issue-list.js";
import { quote, suggestion } from "../../../core/issues/wording.js";
import { AMBIGUOUS, type BoneFinder, NONE } from "../../../core/model/skeleton.js";

/** Looking for a near name reads every name, so it is done for the first few misses only. */
const MOST_SUGGESTIONS = 20;

/** Finds bones by name, by id, or by their position in the document if none has an id. */
export class BoneLookup implements BoneFinder {
  readonly #byName = new Map<string, number>();
  readonly #byNumber = new Map<number, number>();
  #suggestions = 0;

  /** `indexOf` gives what to answer for the bone at a position of the document. */
  constructor(bones: readonly Bone[], indexOf: (position: number) => number) {
    const hasIds = bones.some((bone) => bone.id !== undefined);
    bones.forEach(({ name, id }, position) => {
      this.#byName.set(name, this.#byName.has(name) ? AMBIGUOUS : indexOf(position));
      const number = hasIds ? id : position;
      if (number !== undefined) this.#byNumber.set(number, indexOf(position));
    });
  }

  find(reference: BoneReference): number {
    return (typeof reference === "string" ? this.#byName.get(reference) : this.#byNumber.get(reference)) ?? NONE;
  }

  resolve(reference: BoneReference, issues: IssueList, missing: Code, role: string, details: IssueDetails): number {
    const bone = this.find(reference);
    if (bone >= 0) return bone;
    if (bone === AMBIGUOUS) {
      const message = `${role} is ${quote(reference)}, and several bones have that name. Refer to it by its id.`;
      issues.add("AMBIGUOUS_NAME", message, { ...details, severity: "error" });
      return NONE;
    }
    const suggests = typeof reference === "string" && this.#suggestions++ < MOST_SUGGESTIONS;
    const hint = suggests ? suggestion(reference, this.#byName.keys()) : "";
    const message = `${role} is ${quote(reference)}, and there is no such bone.${hint}`;
    issues.add(missing, message, details, `${details.action} ${reference}`);
    return NONE;
  }
}
