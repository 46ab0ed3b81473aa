// Meets a limit on bones: repeatedly merges into its parent the bone whose vertices would move least.
import TinyQueue from "tinyqueue";
import type { EngineProfile } from "../../../../schemas/targets.js";
import { refuse } from "../../../core/issues/refusal.js";
import type { Moment } from "../../../core/model/motion.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { countObjectJoints, hasSeveralRoots } from "../../bake/layout.js";
import { spread } from "../../bake/plans.js";
import { type BoneChoice, weightTargetsOf } from "./named-bones.js";
import { ReweightingCost, type SkinSample, skinSamplesOf } from "./skin-samples.js";

const MOST_POSES = 128;
const MOST_MATRICES = 500_000;

/** Merges bones' weights into their ancestors. The index after the last bone is the neutral joint, above all roots. */
class BoneMerger {
  readonly #above: Int32Array;
  readonly #isGone: boolean[];
  /** The neutral joint's index if merging into it would save no bone, and otherwise NONE. */
  readonly #unusedNeutral: number;
  /** For a bone whose weights all came from one other bone, that bone, which is kept in its place. */
  readonly #onlySource: Int32Array;

  constructor(
    { skeleton: { parents, count } }: Rig,
    private readonly choice: BoneChoice,
    readonly samples: SkinSample[][],
    private readonly costs: ReweightingCost,
  ) {
    this.#above = parents.map((parent) => (parent === NONE ? count : parent));
    // A bone without weights can receive some only if two weighted branches meet at it.
    const branches = new Uint32Array(count + 1);
    for (let bone = count - 1; bone >= 0; bone--)
      if (branches[bone] > 0 || this.counts(bone)) branches[this.#above[bone]]++;
    const canReceive = (bone: number): boolean => this.counts(bone) || branches[bone] > 1;
    this.#isGone = Array.from(choice.kept, (stays, bone) => !stays || !canReceive(bone));
    this.#unusedNeutral = canReceive(count) ? NONE : count;
    this.#onlySource = Int32Array.from(samples, (_, bone) => bone);
  }

  /** Whether the bone counts towards the limit. */
  counts(bone: number): boolean {
    return this.samples[bone].length > 0 || this.choice.isProtected[bone] === 1;
  }

  canGo(bone: number): boolean {
    return (
      this.samples[bone].length > 0 &&
      this.choice.isProtected[bone] === 0 &&
      this.targetOf(bone) !== this.#unusedNeutral
    );
  }

  targetOf(bone: number): number {
    let target = this.#above[bone];
    while (this.#isGone[target]) target = this.#above[target];
    for (let link = bone; link !== target; ) {
      const next = this.#above[link];
      this.#above[link] = target;
      link = next;
    }
    return target;
  }

  costOf(bone: number): number {
    const target = this.targetOf(bone);
    return this.samples[bone].reduce((cost, sample) => Math.max(cost, this.costs.errorOf(sample, target) || 0), 0);
  }

  /** Merges the bone's weights into its target. True if that lowers the count of bones. */
  remove(bone: number): boolean {
    const target = this.targetOf(bone);
    const savesBone = this.counts(target);
    this.#onlySource[target] = savesBone ? target : this.#onlySource[bone];
    this.samples[target] = this.costs.narrow([...this.samples[target], ...this.samples[bone]], target);
    this.samples[bone] = [];
    this.#isGone[bone] = true;
    return savesBone;
  }

  needed(): number[] {
    return [...this.samples.keys()].filter((bone) => this.counts(bone)).map((bone) => this.#onlySource[bone]);
  }
}

function mergeBones(merger: BoneMerger, most: number, objects: number): void {
  const queue = new TinyQueue<{ bone: number; cost: number }>([], (a, b) => a.cost - b.cost);
  const offer = (bone: number): void => {
    if (merger.canGo(bone)) queue.push({ bone, cost: merger.costOf(bone) });
  };
  for (const bone of merger.samples.keys()) offer(bone);
  for (let left = merger.needed().length + objects - most; left > 0; ) {
    const next = queue.pop();
    if (!next)
      refuse(
        "INVALID_OPTION",
        `The limit on bones is ${most}, which is too low: ${most + left} are needed, for those of \`keep\`, for any vertices outside them${objects > 0 ? " and for attached objects or a common root" : ""}.`,
      );
    if (!merger.canGo(next.bone)) continue;
    // The cost was that of an earlier state, and can only be trusted if it has not risen since.
    if (merger.costOf(next.bone) > next.cost) {
      offer(next.bone);
      continue;
    }
    const target = merger.targetOf(next.bone);
    if (merger.remove(next.bone)) left--;
    else offer(target);
  }
}

/** The choice, cut so that it has at most `most` joints with `objects` and a neutral one. Bones without vertices go first. */
function cut(rig: Rig, choice: BoneChoice, most: number, objects: number, moments: readonly Moment[]): BoneChoice {
  const { count } = rig.skeleton;
  if (most - objects > count) return choice;
  const costs = new ReweightingCost(rig, spread(moments, Math.min(MOST_POSES, Math.ceil(MOST_MATRICES / count))));
  const merger = new BoneMerger(rig, choice, skinSamplesOf(rig, weightTargetsOf(rig.skeleton, choice)), costs);
  mergeBones(merger, most, objects);

  const needed = merger.needed();
  const kept = new Uint8Array(count);
  for (const bone of needed) if (bone < count) kept[bone] = 1;
  // If the limit allows more bones, those nearest the roots are kept too.
  const depths = new Uint32Array(count);
  for (let bone = 0; bone < count; bone++) depths[bone] = (depths[rig.skeleton.parents[bone]] ?? 0) + 1;
  const spare = [...kept.keys()].filter((bone) => choice.kept[bone] && !kept[bone]);
  for (const bone of spare.sort((a, b) => depths[a] - depths[b]).slice(0, most - objects - needed.length))
    kept[bone] = 1;
  return { ...choice, kept };
}

/**
 * An engine without scale takes its models from rigid files, where attachments and some rigid meshes are bones too.
 * A QC also puts a joint above several roots.
 */
export function limitBones(
  rig: Rig,
  choice: BoneChoice,
  { maxBones, holdsScale }: EngineProfile,
  moments: readonly Moment[],
): BoneChoice {
  const objectsBeside = ({ kept }: BoneChoice): number =>
    holdsScale ? 0 : countObjectJoints(rig, kept) + Number(hasSeveralRoots(rig, kept));
  // A rigid mesh whose bone is removed needs a joint of its own, so the count of objects can rise.
  for (let objects = objectsBeside(choice); ; ) {
    const limited = cut(rig, choice, maxBones, objects, moments);
    if (objectsBeside(limited) <= objects) return limited;
    objects = objectsBeside(limited);
  }
}
