// A mistake is a few changes to the way from a rig to its values. The evaluator knows none of them.
import type { Space } from "../../../../schemas/expected.js";
import type { Cause } from "../../../../schemas/report.js";
import { quoteAll } from "../../../core/issues/wording.js";
import type { Pose } from "../../../core/model/frame.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Moment, Motion } from "../../../core/model/motion.js";
import type { Reference } from "../../../core/model/reference.js";
import type { Rig } from "../../../core/model/rig.js";
import type { SkinnedMesh } from "../../../runtime/skin/skinner.js";
import type { Evaluation } from "./evaluation.js";

/** Fills the evaluation's state and pose. */
export type Posing = (moment: Moment) => void;

export interface SkinJob {
  readonly rig: Rig;
  readonly mesh: Mesh;
  readonly pose: Pose;
  readonly space: Space;
  readonly withNormals: boolean;
}

/** The result lasts until the mesh is next skinned, and may be written to. */
export type Skinning = (job: SkinJob) => SkinnedMesh;

/** The stages, in the order in which they run. Each is optional. */
export interface Stages {
  /** A variant of the rig, which shares all that it does not change. */
  rig?(rig: Rig): Rig;
  /** The frame that is played in place of the one asked for. */
  frame?(frame: number, motion: Motion): number;
  /** Changes the state between the motion and the hierarchy. */
  channels?(evaluation: Evaluation, moment: Moment): void;
  /** Changes the bones' poses. Objects then follow their bones. */
  bones?(evaluation: Evaluation): void;
  /** Makes a pose out of others, as an engine does between its keys. */
  between?(next: Posing, evaluation: Evaluation): Posing;
  /** Changes the finished pose. Nothing follows. */
  placement?(evaluation: Evaluation): void;
  skin?(next: Skinning): Skinning;
  /** Takes the given values back to Blender's conventions, keeping their number and order. */
  undo?(reference: Reference, rig: Rig): Reference;
}

/** The names of what a mistake changes in the poses that were examined. Bones are those where a change starts. */
export interface Affected {
  readonly motions: readonly Motion[];
  readonly bones: string[];
  readonly objects: string[];
  readonly meshes: string[];
  readonly shapeKeys: string[];
  /** Such as "rotation", where it is known. */
  readonly channels: string[];
}

export const NOTHING_AFFECTED: Affected = {
  motions: [],
  bones: [],
  objects: [],
  meshes: [],
  shapeKeys: [],
  channels: [],
};

export type Details = NonNullable<Cause["details"]>;

interface Description {
  readonly message: string;
  readonly details?: Details;
  /** In place of the registry's fix. */
  readonly fix?: string;
  /** A sentence to add to the fix. */
  readonly advice?: string;
}

export interface Mistake extends Stages {
  describe(affected: Affected): Description;
  /** A rare form is tried alone. Where pairs are tried without evidence, it is used only if it is the best of its cause. */
  readonly rare?: boolean;
}

export const saying =
  (message: string, details?: Details): Mistake["describe"] =>
  () => ({ message, details });

const LEADS = { bones: "It starts at", objects: "It moves", meshes: "It shows in" } as const;

/** A description that goes on to name the bones, objects or meshes affected. */
export const naming =
  (what: keyof typeof LEADS, message: string, details?: Details): Mistake["describe"] =>
  ({ [what]: names }) =>
    names.length === 0
      ? { message, details }
      : { message: `${message} ${LEADS[what]} ${quoteAll(names, 5)}.`, details: { ...details, [what]: names } };

/** The same mistake, with a fix of its own in place of the registry's. */
export const withFix = (mistake: Mistake, fix: string): Mistake => ({
  ...mistake,
  describe: (affected) => ({ ...mistake.describe(affected), fix }),
});
