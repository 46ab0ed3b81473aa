import type { Bone, InheritScale } from "../../../schemas/bone.js";
import type { BoneReference } from "../../../schemas/values.js";
import type { Code } from "../issues/codes.js";
import { type IssueDetails, IssueList } from "../issues/issue-list.js";
import { Refusal } from "../issues/refusal.js";
import { quote, suggestion } from "../issues/wording.js";
import type { Mat4, MatrixList } from "../math/matrix.js";

/** No parent, no bone, no group. */
export const NONE = -1;
export const AMBIGUOUS = -2;

/** Looking for a near name reads every name, so it is done for the first few misses only. */
const MOST_SUGGESTIONS = 20;

/** Finds bones by name, by id, or by their position in the document if none has an id. */
export class BoneLookup {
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

  /** The bone's index; NONE if there is no such bone; AMBIGUOUS if several have the name. */
  find(reference: BoneReference): number {
    return (typeof reference === "string" ? this.#byName.get(reference) : this.#byNumber.get(reference)) ?? NONE;
  }

  /** The bone's index, or NONE after reporting why not. `role` opens the message, as in `The parent of "Hand"`. */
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

/** The bones in parallel arrays, sorted so that a parent comes before its children. */
export interface Skeleton {
  readonly count: number;
  /** The document's entries, for names and for settings that are not packed below. */
  readonly bones: readonly Bone[];
  /** A bone's position in the document. */
  readonly documentIndex: Int32Array;
  /** The bone at each position of the document. */
  readonly inDocumentOrder: Int32Array;
  readonly lookup: BoneLookup;
  readonly parents: Int32Array;
  readonly lengths: Float64Array;

  /** `matrix_local`. */
  readonly restToArmature: MatrixList;
  readonly armatureToRest: MatrixList;
  /** A bone's rest in its parent's rest; for a root, in the armature. */
  readonly restToParent: MatrixList;

  readonly inheritScale: readonly InheritScale[];
  readonly inheritsRotation: Uint8Array;
  readonly hasLocalLocation: Uint8Array;
  readonly isConnected: Uint8Array;
  readonly deforms: Uint8Array;
  /** Armature-space matrices that replace the pose of some bones. */
  readonly pins: ReadonlyMap<number, Mat4>;
}

export const bonePointer = (skeleton: Skeleton, bone: number): string =>
  `/armature/bones/${skeleton.documentIndex[bone]}`;

/** Reports a bone whose `length` was left out. `purpose` completes "needed for …". */
export function needLength(skeleton: Skeleton, bone: number, purpose: string, issues: IssueList): void {
  const { name, length } = skeleton.bones[bone];
  if (length !== undefined) return;
  const message = `The bone ${quote(name)} has no length, which is needed for ${purpose}; 0 was used.`;
  issues.add("MISSING_LENGTH", message, { pointer: bonePointer(skeleton, bone), bone: name }, purpose);
}

/** Text that is no bone's name but is a whole number is an id, or an index. */
export function referenceOf(text: string, { lookup }: Skeleton): string | number {
  return lookup.find(text) === NONE && /^-?\d+$/.test(text) ? Number(text) : text;
}

/** Refuses the option if there is no such bone. */
export function boneNamed(text: string, option: string, skeleton: Skeleton): number {
  const issues = new IssueList();
  const reference = referenceOf(text, skeleton);
  const bone = skeleton.lookup.resolve(reference, issues, "INVALID_OPTION", `A bone of ${option}`, {});
  if (bone === NONE) throw new Refusal(issues.toArray());
  return bone;
}

const [UNSEEN, CLIMBING, PLACED] = [0, 1, 2];

/** The indices with each parent before its children, otherwise in order. A cycle goes to `onCycle`, and is cut anywhere. */
export function parentsFirst(parents: ArrayLike<number>, onCycle?: (members: number[]) => void): Int32Array {
  const order = new Int32Array(parents.length);
  const marks = new Uint8Array(parents.length);
  const climbed: number[] = [];
  let placed = 0;
  for (let start = 0; start < parents.length; start++) {
    let top = start;
    for (; top !== NONE && marks[top] === UNSEEN; top = parents[top]) {
      marks[top] = CLIMBING;
      climbed.push(top);
    }
    if (top !== NONE && marks[top] === CLIMBING) onCycle?.(climbed.slice(climbed.indexOf(top)));
    for (let index = climbed.pop(); index !== undefined; index = climbed.pop()) {
      marks[index] = PLACED;
      order[placed++] = index;
    }
  }
  return order;
}
