import type { ConstraintOf } from "../../../../schemas/constraints.js";
import type { PoseContext, Target } from "../../../core/model/steps.js";

export type IkSettings = ConstraintOf<"IK">;

/** One IK constraint, compiled. */
export interface Chain {
  /** The owner. */
  readonly bone: number;
  /** The constraint's place in the owner's stack. */
  readonly index: number;
  /** The places of the owner's earlier IK constraints. */
  readonly earlier: readonly number[];
  /** From the root to the tip. */
  readonly bones: readonly number[];
  readonly target: Target;
  readonly pole: Target | undefined;
}

export const settingsOf = ({ state }: PoseContext, { bone, index }: Chain): IkSettings =>
  state.bones[bone].constraints?.[index] as IkSettings;
