import type { Motion } from "../../core/model/motion.js";
import type { Reference } from "../../core/model/reference.js";
import type { Rig } from "../../core/model/rig.js";
import { type Mismatch, posesByMotion, referenceAt } from "./mismatch.js";
import { spreadWithin } from "./search/sample-set.js";

/** Everything that one diagnosis works from. Nothing in it changes. */
export class Problem {
  readonly #poses: ReadonlyMap<Motion | undefined, readonly number[]>;
  readonly #skeletons = new Map<Motion, Reference[]>();

  constructor(
    readonly rig: Rig,
    readonly mismatch: Mismatch,
    readonly tolerance: number,
    readonly rotationRadius: number,
  ) {
    this.#poses = posesByMotion(mismatch);
  }

  /** Up to `most` of the frames at which a motion was compared, evenly spread. */
  framesOf(motion: Motion, most: number): number[] {
    return spreadWithin(this.#poses.get(motion) ?? [], most).map((pose) => this.mismatch.moments[pose].frame ?? 0);
  }

  /** Up to three references spread over a motion, without their meshes. */
  skeletonsOf(motion: Motion): readonly Reference[] {
    const references =
      this.#skeletons.get(motion) ??
      spreadWithin(this.#poses.get(motion) ?? [], 3).map((pose) => referenceAt(this.mismatch, pose, []));
    this.#skeletons.set(motion, references);
    return references;
  }
}
