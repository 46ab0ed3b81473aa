// What gives poses and vertices, moment after moment.

import type { FinalPose } from "../../../schemas/objects.js";
import { IDENTITY, transformPoints } from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import { reserveMemory } from "../../core/model/memory.js";
import type { Mesh } from "../../core/model/mesh.js";
import { momentKey } from "../../core/model/moment.js";
import type { Moment } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import type { OutputSpace } from "../skin/placement.js";
import type { SkinnedMesh } from "../skin/skinner.js";
import { Evaluator } from "./evaluator.js";

/** An Evaluator is one. So is anything that plays a rig in another way, to be measured against it. */
export interface Player extends Pick<Evaluator, "rig" | "state" | "pose"> {
  evaluate(moment: Moment): unknown;
  skin(mesh: number, space: OutputSpace): SkinnedMesh;
}

/** Solved poses are kept up to this many bytes. */
const MOST_POSE_BYTES = 128 * 2 ** 20;

/** Gives a mesh's vertices as Blender showed them after all modifiers where that was recorded, and otherwise as skinned. */
export class ShownEvaluator extends Evaluator {
  /** For each mesh, its recorded positions in the world, by the key of their moment. */
  readonly #recordings: Map<string, { moment: Moment; positions: ArrayLike<number> }>[];
  #moment: Moment = {};
  #atRecordings: Evaluator | undefined;
  #solved: Map<Moment, readonly Float64Array[]> | undefined;

  constructor(
    rig: Rig,
    finalPosesOf = ({ entry }: Mesh): readonly FinalPose[] | undefined => entry.stack?.final_poses,
  ) {
    super(rig);
    this.#recordings = rig.meshes.map((mesh) => {
      const entries = (finalPosesOf(mesh) ?? []).flatMap(({ action, frame, positions }) => {
        const motion = action === undefined ? undefined : rig.motions.get(action);
        const moment: Moment = motion ? { motion, frame: frame ?? motion.firstFrame } : {};
        const fits = positions.length === 3 * mesh.vertexCount && (motion || action === undefined);
        return fits ? [[momentKey(moment), { moment, positions }] as const] : [];
      });
      return new Map(entries);
    });
  }

  /** The indices of the meshes that have recordings. */
  get meshes(): number[] {
    return [...this.#recordings.keys()].filter((mesh) => this.#recordings[mesh].size > 0);
  }

  isRecorded(mesh: number, moments: readonly Moment[]): boolean {
    return moments.every((moment) => this.#recordings[mesh].has(momentKey(moment)));
  }

  /**
   * Prepares for a fit, which plays these moments many times: their poses are solved once. Recordings that cover only
   * some whole frames are dropped, because a mesh that was fitted to those would jump there.
   */
  forFitting(moments: readonly Moment[]): this {
    for (const mesh of this.meshes) {
      const recordings = this.#recordings[mesh];
      for (const moment of moments) {
        // Between frames, the modifiers are taken to move the vertices as they did on the frame before.
        const before = { ...moment, frame: Math.floor(moment.frame ?? 0) };
        const recorded = recordings.get(momentKey(moment)) ?? recordings.get(momentKey(before));
        if (recorded) recordings.set(momentKey(moment), recorded);
      }
      if (!this.isRecorded(mesh, moments)) recordings.clear();
    }
    const bytes = moments.length * (this.pose.boneToArmature.data.byteLength + this.pose.objectToWorld.data.byteLength);
    if (bytes > MOST_POSE_BYTES) return this;
    reserveMemory("Keeping poses", bytes);
    this.#solved = new Map();
    return this;
  }

  override evaluate(moment: Moment): Pose {
    this.#moment = moment;
    this.animate(moment);
    const lists = [this.pose.boneToArmature.data, this.pose.objectToWorld.data];
    const known = this.#solved?.get(moment);
    if (known) for (const [index, list] of lists.entries()) list.set(known[index]);
    else {
      this.solve();
      this.#solved?.set(moment, [lists[0].slice(), lists[1].slice()]);
    }
    return this.pose;
  }

  /**
   * How far the modifiers move each vertex from where skinning alone puts it, in the world, if that was recorded.
   * As a difference it also holds for a clip that has its unkeyed channels at rest.
   */
  offsetsAt(mesh: number, moment: Moment): Float32Array | undefined {
    const recorded = this.#recordings[mesh].get(momentKey(moment));
    if (!recorded) return undefined;
    this.#atRecordings ??= new Evaluator(this.rig);
    this.#atRecordings.evaluate(recorded.moment);
    return this.#atRecordings.skin(mesh, "world").positions.map((skinned, at) => recorded.positions[at] - skinned);
  }

  override skin(mesh: number, space: OutputSpace, withNormals = false): SkinnedMesh {
    const recordings = this.#recordings[mesh];
    const recorded = recordings.size > 0 ? recordings.get(momentKey(this.#moment)) : undefined;
    const fromWorld = space === "world" ? IDENTITY : space;
    if (!recorded || typeof fromWorld === "string") return super.skin(mesh, space, withNormals);
    const { motion, frame } = this.#moment;
    const offsets =
      recorded.moment.motion === motion && recorded.moment.frame === frame
        ? undefined
        : this.offsetsAt(mesh, this.#moment);
    const shown = offsets && super.skin(mesh, "world").positions.map((value, at) => value + offsets[at]);
    const positions = new Float32Array(recorded.positions.length);
    transformPoints(positions, shown ?? recorded.positions, fromWorld);
    return { positions, normals: undefined, surelyFinite: false };
  }
}
