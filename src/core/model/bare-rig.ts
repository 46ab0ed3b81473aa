import type { RigDocument } from "../../../schemas/document.js";
import type { Mat4 } from "../math/matrix.js";
import type { BendyBone } from "./bendy-bone.js";
import type { BaseChannels } from "./channels.js";
import type { Mesh } from "./mesh.js";
import type { Motion } from "./motion.js";
import type { Rules } from "./rules.js";
import type { Skeleton } from "./skeleton.js";

export interface RigObject {
  readonly name: string;
  /** Its position in the document, such as `/meshes/0`. */
  readonly pointer: string;
  /** An index into the objects, or NONE. */
  readonly parent: number;
  /** A bone of the armature, or NONE. */
  readonly parentBone: number;
  readonly parentInverse: Mat4;
}

/** The parts of a rig that are compiled before its constraints, and all that a constraint reads of it. */
export interface BareRig {
  /** What it was compiled from. */
  readonly document: RigDocument;
  readonly rules: Rules;
  readonly fps: number;
  readonly skeleton: Skeleton;
  /** The bones that have more than one segment. */
  readonly bendyBones: ReadonlyMap<number, BendyBone>;
  readonly objects: readonly RigObject[];
  /** The objects' indices, parents first. */
  readonly objectOrder: Int32Array;
  readonly meshes: readonly Mesh[];
  /** The document's own pose, which actions start from. */
  readonly baseChannels: BaseChannels;
  /** What clips start from: each bone's rest relative to its parent, as authored where it was given as channels. */
  readonly clipBaseChannels: BaseChannels;
  readonly motions: ReadonlyMap<string, Motion>;
}
