import type { Bone, InheritScale } from "../../schemas/bone.js";
import type { Mat4, MatrixList } from "../math/matrix.js";

/** No parent, no bone, no group. */
export const NONE = -1;

/** The bones in parallel arrays, sorted so that a parent comes before its children. */
export interface Skeleton {
  readonly count: number;
  /** The document's entries, for names and for settings that are not packed below. */
  readonly bones: readonly Bone[];
  /** A bone's position in the document. */
  readonly documentIndex: Int32Array;
  /** The bone at each position of the document. */
  readonly inDocumentOrder: Int32Array;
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
