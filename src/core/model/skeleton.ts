import type { Bone, InheritScale } from "../../../schemas/bone.js";
import type { BoneReference } from "../../../schemas/values.js";
import type { Code } from "../issues/codes.js";
import { type IssueDetails, IssueList } from "../issues/issue-list.js";
import { Refusal } from "../issues/refusal.js";
import { quote } from "../issues/wording.js";
import type { Mat4, MatrixList } from "../math/matrix.js";

/** No parent, no bone, no group. */
export const NONE = -1;
export const AMBIGUOUS = -2;

export interface BoneFinder {
  /** The bone's index; NONE if there is no such bone; AMBIGUOUS if several have the name. */
  find(reference: BoneReference): number;
  /** The bone's index, or NONE after reporting why not. `role` opens the message, as in `The parent of "Hand"`. */
  resolve(reference: BoneReference, issues: IssueList, missing: Code, role: string, details: IssueDetails): number;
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
  readonly lookup: BoneFinder;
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
