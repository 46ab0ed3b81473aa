// What compiling offers to a constraint.
import type { Constraint } from "../../../schemas/constraints.js";
import type { BoneReference } from "../../../schemas/values.js";
import type { Action } from "../../core/model/motion.js";
import type { ConstraintTarget } from "../../core/model/steps.js";

export type { BareRig } from "../../core/model/bare-rig.js";

/** One constraint in its place on a bone. */
export interface Site<Settings = Constraint> {
  readonly bone: number;
  /** Each frame's settings are `state.bones[bone].constraints[index]`. */
  readonly index: number;
  /** As the document gives them. */
  readonly settings: Settings;
  /** Whether some action keys this setting; without one, any of them. */
  isKeyed(setting?: string): boolean;
  /**
   * What a pair of fields points at; `field` is the name of the first, for messages. Gives nothing for an empty
   * field, for the constraint's own bone, and for what is missing or not modelled, both of which it reports.
   */
  resolve(field: string, object: string | null | undefined, bone?: BoneReference | null): ConstraintTarget | undefined;
  /** The action that a field names. Gives nothing for an empty field, and for a missing action, which it reports. */
  resolveAction(field: string, name: string | null | undefined): Action | undefined;
  /** Reports the bone's `length` if it is missing. */
  needLength(bone: number): void;
  /** Lists the constraint as not modelled, for a reason such as `with iTaSC`, on these bones or else on its own. */
  unmodelled(reason: string, bones?: readonly number[]): void;
}

/** Whether a constraint has any effect with these settings. */
export const isLive = ({ mute, enabled, influence }: Pick<Constraint, "mute" | "enabled" | "influence">): boolean =>
  !mute && enabled && influence > 0;
