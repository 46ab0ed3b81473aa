// What Blender finally shows of a mesh whose modifiers follow the Armature modifier, or change over time.
import type { FinalPose } from "../../../schemas/objects.js";
import { momentKey } from "../../core/model/moment.js";
import type { Moment } from "../../core/model/motion.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import type { Pairing } from "./pairing.js";

export class FinalPoses {
  /** By the mesh's index, then by moment. A mesh that was exported without some modifiers is not here. */
  readonly #recorded = new Map<number, Map<string, readonly [Moment, FinalPose]>>();
  readonly #evaluator: Evaluator;

  constructor({ original, source, unapplied }: Pick<Pairing, "original" | "source" | "unapplied">) {
    this.#evaluator = new Evaluator(source.rig);
    for (const { index, entry } of original.meshes) {
      const poses = unapplied.some(({ shown }) => shown.index === index) ? [] : (entry.stack?.final_poses ?? []);
      const entries = poses.flatMap((pose) => {
        const motion = pose.action === undefined ? undefined : original.motions.get(pose.action);
        const fits = pose.positions.length === 3 * source.rig.meshes[index].vertexCount;
        const moment: Moment = motion ? { motion, frame: pose.frame ?? motion.firstFrame } : {};
        return fits && (motion || pose.action === undefined) ? [[momentKey(moment), [moment, pose]] as const] : [];
      });
      if (entries.length > 0) this.#recorded.set(index, new Map(entries));
    }
  }

  /** The indices of the meshes that have such poses. */
  get meshes(): number[] {
    return [...this.#recorded.keys()];
  }

  /**
   * How far those modifiers move each vertex from where skinning alone puts it, in the world, if that was recorded.
   * As a difference it also holds for a clip that has its unkeyed channels at rest.
   */
  offsetsAt(mesh: number, moment: Moment): Float32Array | undefined {
    const [recordedAt, pose] = this.#recorded.get(mesh)?.get(momentKey(moment)) ?? [];
    if (!recordedAt || !pose) return undefined;
    this.#evaluator.evaluate(recordedAt);
    return this.#evaluator.skin(mesh, "world").positions.map((skinned, at) => pose.positions[at] - skinned);
  }
}
