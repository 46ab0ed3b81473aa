// What the page shows, whether a service computes it or a file has recorded it.
// Nothing in this folder needs a browser: the command line uses it too.
import type { PoseReply } from "../../schemas/replies.js";
import type { Report } from "../../schemas/report.js";
import type { Model } from "./model.js";
import type { Take } from "./takes.js";

export const BONE_MATRICES = ["matrix", "matrix_world", "matrix_parent", "matrix_skin"] as const;

export interface MeshPose {
  readonly positions: Float32Array;
  /** At each vertex, the distance to `compared`; negative where there was nothing to compare. */
  readonly errors?: Float32Array;
  readonly compared?: Float32Array;
}

export interface Pose {
  /** 16 numbers a bone, column-major. */
  readonly bones: Readonly<Record<(typeof BONE_MATRICES)[number], Float32Array>>;
  readonly objects: PoseReply["objects"];
  /** In the order of the model's meshes, in the rig's world. */
  readonly meshes: readonly MeshPose[];
}

export interface Subject {
  readonly title: string;
  /** If not, the rig was compared with its own `expected` poses, or with nothing. */
  readonly hasExport: boolean;
  readonly report: Report;
  readonly model: Model;
  readonly takes: readonly Take[];
  /** What cannot be shown, and why. */
  readonly note?: string;
}

export interface Source {
  readonly subject: Subject;
  /** A pose for each of `frames`, which are among the take's own. */
  poses(take: Take, frames: readonly number[]): Promise<Pose[]>;
}
