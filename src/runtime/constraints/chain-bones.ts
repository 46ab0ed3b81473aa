// What IK and Spline IK share: a chain is a run of bones up from its tip.
import type { BoneReference } from "../../../schemas/values.js";
import { refuse } from "../../core/issues/refusal.js";
import { quote } from "../../core/issues/wording.js";
import { bonePointer, NONE, type Skeleton } from "../../core/model/skeleton.js";
import type { PoseContext } from "../../core/model/steps.js";
import { isLive, type Site } from "./site.js";

/** For each type of chain. A bone counts once for each chain that has it. */
const MOST_CHAINED_BONES = 8192;
const MOST_CHAINS_AN_OWNER = 32;

/** Whether a pointer or a subtarget names something. */
export const isGiven = (name: BoneReference | null | undefined): name is BoneReference => (name ?? "") !== "";

export const mayBeOn = ({ settings, isKeyed }: Site): boolean =>
  (!settings.mute && settings.enabled) || isKeyed("mute") || isKeyed("enabled");

export function refuseChain(skeleton: Skeleton, { bone, index }: Pick<Site, "bone" | "index">, cause: string): never {
  const { name } = skeleton.bones[bone];
  const pointer = `${bonePointer(skeleton, bone)}/constraints/${index}`;
  refuse("LIMIT_EXCEEDED", `The chain of bone ${quote(name)} ${cause}.`, { bone: name, pointer });
}

/** Finds the bones of chains, and refuses a rig that has too many. */
export class ChainFinder {
  #total = 0;

  constructor(readonly skeleton: Skeleton) {}

  /** Up to `count` bones, from the root to the tip. */
  bonesOf(site: Pick<Site, "bone" | "index">, tip: number, count: number): number[] {
    const bones: number[] = [];
    for (let bone = tip; bone !== NONE && bones.length < count; bone = this.skeleton.parents[bone]) bones.push(bone);
    this.#total += bones.length;
    if (this.#total > MOST_CHAINED_BONES) {
      refuseChain(this.skeleton, site, `takes the rig's chains past ${MOST_CHAINED_BONES} bones in all`);
    }
    return bones.reverse();
  }
}

/** Keeps track of the chains of one type on each owner. */
export class Stacks {
  readonly #places = new Map<number, readonly number[]>();

  constructor(readonly skeleton: Skeleton) {}

  /** Returns the places, in the owner's stack, of those that were added before. */
  add(site: Pick<Site, "bone" | "index">): readonly number[] {
    const earlier = this.#places.get(site.bone) ?? [];
    if (earlier.length >= MOST_CHAINS_AN_OWNER) {
      refuseChain(this.skeleton, site, `is one of more than ${MOST_CHAINS_AN_OWNER} on that bone`);
    }
    this.#places.set(site.bone, [...earlier, site.index]);
    return earlier;
  }
}

/** Of an owner's chains of one type, only the first live one counts. */
export function isOutranked(
  { state }: PoseContext,
  { bone, earlier }: { bone: number; earlier: readonly number[] },
): boolean {
  const stack = state.bones[bone].constraints;
  for (let i = 0; stack && i < earlier.length; i++) if (isLive(stack[earlier[i]])) return true;
  return false;
}
