// What the file should do, by its own node and animation indices, so that it holds while the file is edited.

import type { Mat4 } from "../../core/math/matrix.js";
import type { Mesh, ShapeKey } from "../../core/model/mesh.js";
import type { Moment } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import type { FinalPoses } from "../pairing/final-poses.js";

/** The source's poses that an animation should play. */
export interface ClipGoal {
  /** The source's action. The still pose has none. */
  readonly action: string | undefined;
  /** Without one, the poses are for a clip that is yet to be added, or the one pose is the file's default pose. */
  readonly animation: number | undefined;
  readonly moments: readonly Moment[];
  /** The time of each moment in the animation. */
  readonly seconds: Float64Array;
  /** Whether the animation goes on after the last moment, with motion that the source does not have. */
  readonly overruns?: boolean;
}

export interface NodeGoal {
  readonly node: number;
  /** Writes the matrix from the node to the source's world, for the pose that the evaluator holds. */
  place(out: Mat4, source: Evaluator, moment: Moment): void;
  /** Whether it was added for a B-Bone. Such a node gets helpers for its shear without `flatten`. */
  readonly isSegment?: true;
}

/** The vertices of an exported mesh that came from one mesh of the source. */
export interface MeshPart {
  readonly source: Mesh;
  /** The exported vertices, and the source's vertex for each. */
  readonly own: Uint32Array;
  readonly partners: Uint32Array;
  /** From the exported mesh's space to the source mesh's. */
  readonly meshToSource: Mat4;
}

export interface MeshGoal {
  readonly node: number;
  readonly parts: readonly MeshPart[];
  /** Whether some of its vertices have no partner. */
  readonly hasStrays: boolean;
  /** The morph targets that have a shape key in the source, and how far each moves a vertex at most. */
  readonly shapeKeys: readonly { readonly target: number; readonly key: ShapeKey; readonly reach: number }[];
}

export interface Joint {
  readonly node: number;
  /** The joint's pose times this is the bone's pose. */
  readonly boneToJoint: Mat4;
}

export interface Goals {
  readonly source: Rig;
  /** What modifiers after the Armature modifier add to the source's skinned vertices. */
  readonly finalPoses: FinalPoses;
  readonly exportToWorld: Mat4;
  /** A rotation counts as the distance that it moves a point at least this far away. */
  readonly rotationRadius: number;
  readonly clips: readonly ClipGoal[];
  readonly nodes: readonly NodeGoal[];
  readonly meshes: readonly MeshGoal[];
  /** Whether weights are wrong although no pose shows it, so that the source's must replace them. */
  readonly distrustsWeights: boolean;
  /** By the source's bone. */
  readonly joints: ReadonlyMap<number, Joint>;
  /** By the source's B-Bone, the nodes that were added for the ends of its segments. */
  readonly segments: ReadonlyMap<number, readonly number[]>;
}
