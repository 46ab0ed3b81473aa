// Meets a limit on bones: again and again, the bone whose vertices would move least hands them to its parent.
import { refuse } from "../../issues/refusal.js";
import type { Moment } from "../../model/motion.js";
import type { Rig } from "../../model/rig.js";
import { NONE } from "../../model/skeleton.js";
import { type BoneChoice, heirsOf } from "./named-bones.js";
import { CheapestFirst } from "./queue.js";
import { Jury, type Witness, witnessesOf } from "./witnesses.js";

const MOST_POSES = 128;
const MOST_MATRICES = 500_000;

/** Up to `most` of the items, evenly spread. */
export function spread<Item>(items: readonly Item[], most: number): Item[] {
  const count = Math.min(items.length, most);
  return Array.from({ length: count }, (_, index) => items[Math.floor((index * items.length) / count)]);
}

/** The bones' weights as they gather upwards. The place after the last bone is the neutral joint's, above all roots. */
class Gathering {
  readonly #above: Int32Array;
  readonly #isGone: boolean[];
  /** The neutral joint's place, if nothing would be gained by going there. */
  readonly #deadEnd: number;
  /** For a bone with no weights of its own that holds those of one other bone, that bone. It may as well stay. */
  readonly #standsFor: Int32Array;

  constructor(
    { skeleton: { parents, count } }: Rig,
    private readonly choice: BoneChoice,
    readonly witnesses: Witness[][],
    private readonly jury: Jury,
  ) {
    this.#above = parents.map((parent) => (parent === NONE ? count : parent));
    // A bone without weights is a place to gather only where two branches that have some meet.
    const branches = new Uint32Array(count + 1);
    for (let bone = count - 1; bone >= 0; bone--)
      if (branches[bone] > 0 || this.counts(bone)) branches[this.#above[bone]]++;
    const gathers = (bone: number): boolean => this.counts(bone) || branches[bone] > 1;
    this.#isGone = Array.from(choice.kept, (stays, bone) => !stays || !gathers(bone));
    this.#deadEnd = gathers(count) ? NONE : count;
    this.#standsFor = Int32Array.from(witnesses, (_, bone) => bone);
  }

  /** Whether the bone takes one of the places that the limit allows. */
  counts(bone: number): boolean {
    return this.witnesses[bone].length > 0 || this.choice.isProtected[bone] === 1;
  }

  canGo(bone: number): boolean {
    return (
      this.witnesses[bone].length > 0 && this.choice.isProtected[bone] === 0 && this.heirOf(bone) !== this.#deadEnd
    );
  }

  heirOf(bone: number): number {
    let heir = this.#above[bone];
    while (this.#isGone[heir]) heir = this.#above[heir];
    for (let link = bone; link !== heir; ) {
      const next = this.#above[link];
      this.#above[link] = heir;
      link = next;
    }
    return heir;
  }

  costOf(bone: number): number {
    const heir = this.heirOf(bone);
    return this.witnesses[bone].reduce((cost, witness) => Math.max(cost, this.jury.errorOf(witness, heir) || 0), 0);
  }

  /** Hands the bone's weights up. True if that frees a place. */
  remove(bone: number): boolean {
    const heir = this.heirOf(bone);
    const freesPlace = this.counts(heir);
    this.#standsFor[heir] = freesPlace ? heir : this.#standsFor[bone];
    this.witnesses[heir] = this.jury.narrow([...this.witnesses[heir], ...this.witnesses[bone]], heir);
    this.witnesses[bone] = [];
    this.#isGone[bone] = true;
    return freesPlace;
  }

  needed(): number[] {
    return [...this.witnesses.keys()].filter((bone) => this.counts(bone)).map((bone) => this.#standsFor[bone]);
  }
}

function gather(gathering: Gathering, most: number): void {
  const queue = new CheapestFirst<{ bone: number; cost: number }>();
  const offer = (bone: number): void => {
    if (gathering.canGo(bone)) queue.push({ bone, cost: gathering.costOf(bone) });
  };
  for (const bone of gathering.witnesses.keys()) offer(bone);
  for (let left = gathering.needed().length - most; left > 0; ) {
    const next = queue.pop();
    if (!next)
      refuse(
        "INVALID_OPTION",
        `The limit on bones is ${most}, which is too low: ${most + left} are needed, for those of \`keep\` and for any vertices outside them.`,
      );
    if (!gathering.canGo(next.bone)) continue;
    // The cost was that of an earlier state, and can only be trusted if it has not risen since.
    if (gathering.costOf(next.bone) > next.cost) {
      offer(next.bone);
      continue;
    }
    const heir = gathering.heirOf(next.bone);
    if (gathering.remove(next.bone)) left--;
    else offer(heir);
  }
}

/** The choice, cut to `most` bones, of which a neutral joint may be one. Bones that move no vertex go first. */
export function limitBones(rig: Rig, choice: BoneChoice, most: number, moments: readonly Moment[]): BoneChoice {
  const { count } = rig.skeleton;
  if (most > count) return choice;
  const jury = new Jury(rig, spread(moments, Math.min(MOST_POSES, Math.ceil(MOST_MATRICES / count))));
  const gathering = new Gathering(rig, choice, witnessesOf(rig, heirsOf(rig.skeleton, choice)), jury);
  gather(gathering, most);

  const needed = gathering.needed();
  const kept = new Uint8Array(count);
  for (const bone of needed) if (bone < count) kept[bone] = 1;
  // Spare places go to the bones nearest the roots.
  const depths = new Uint32Array(count);
  for (let bone = 0; bone < count; bone++) depths[bone] = (depths[rig.skeleton.parents[bone]] ?? 0) + 1;
  const spare = [...kept.keys()].filter((bone) => choice.kept[bone] && !kept[bone]);
  for (const bone of spare.sort((a, b) => depths[a] - depths[b]).slice(0, most - needed.length)) kept[bone] = 1;
  return { ...choice, kept };
}
