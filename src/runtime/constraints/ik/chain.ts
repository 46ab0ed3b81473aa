import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { ConstraintTarget, PoseContext } from "../../../core/model/steps.js";
import { isOutranked } from "../chain-bones.js";
import { isLive } from "../site.js";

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
  readonly target: ConstraintTarget;
  readonly pole: ConstraintTarget | undefined;
}

export const settingsOf = ({ state }: PoseContext, { bone, index }: Chain): IkSettings =>
  state.bones[bone].constraints?.[index] as IkSettings;

const endsOn = ({ bones }: Chain, other: Chain): boolean => other.bones[bones.length - 1] === bones[bones.length - 1];

/** Sorts the chains of one root into trees. That depends on which are live, so it is done in each frame. */
export class Grouping {
  /** For each chain, its tree, named by the tree's last chain; or NONE. Trees are solved in the order of their names. */
  readonly treeOf: Int32Array;

  constructor(readonly chains: readonly Chain[]) {
    this.treeOf = new Int32Array(chains.length);
  }

  update(context: PoseContext): void {
    const { chains, treeOf } = this;
    for (let i = 0; i < chains.length; i++) {
      const live = isLive(settingsOf(context, chains[i]));
      treeOf[i] = NONE;
      if (isOutranked(context, chains[i]) || (!live && context.rig.rules.dropsIdleChains)) continue;
      this.#join(i);
    }
  }

  /** A chain joins the first tree that it branches off. If it only extends them, it is solved on its own, after them. */
  #join(chain: number): void {
    const { chains, treeOf } = this;
    let tree = chain;
    for (let i = 0; i < chain; i++) {
      if (treeOf[i] !== NONE && !endsOn(chains[i], chains[chain])) tree = Math.min(tree, treeOf[i]);
    }
    for (let i = 0; i < chain; i++) if (treeOf[i] === tree) treeOf[i] = chain;
    treeOf[chain] = chain;
  }
}
