import type { Floats } from "../../../schemas/values.js";
import { transformPoints } from "../../core/math/matrix.js";
import type { FrameState } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import { momentKey } from "../../core/model/moment.js";
import type { Moment } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import type { OutputSpace } from "../../runtime/skin/placement.js";
import type { SkinnedMesh } from "../../runtime/skin/skinner.js";

/** The world positions that Blender showed after all of a mesh's modifiers, by the key of their moment. */
export function finalPosesOf({ motions }: Rig, { entry, vertexCount }: Mesh): Map<string, Floats> {
  const poses = new Map<string, Floats>();
  for (const { action, frame = 0, positions } of entry.stack?.final_poses ?? []) {
    const motion = action === undefined ? undefined : motions.get(action);
    const fits = positions.length === 3 * vertexCount && (motion || action === undefined);
    if (fits) poses.set(momentKey(motion ? { motion, frame } : {}), positions);
  }
  return poses;
}

/** Gives a mesh's vertices as Blender showed them where that was recorded, and otherwise as its skin puts them. */
export class ShownEvaluator extends Evaluator {
  readonly #finalPoses: Map<string, Floats>[];
  #moment: Moment = {};

  /** With `needed`, a mesh's recordings are used only if each of those moments has one. */
  constructor(rig: Rig, needed: readonly Moment[] = []) {
    super(rig);
    this.#finalPoses = rig.meshes.map((mesh) => {
      const poses = finalPosesOf(rig, mesh);
      return needed.every((moment) => poses.has(momentKey(moment))) ? poses : new Map();
    });
  }

  override animate(moment: Moment): FrameState {
    this.#moment = moment;
    return super.animate(moment);
  }

  override skin(mesh: number, space: OutputSpace): SkinnedMesh {
    const shown = this.#finalPoses[mesh].get(momentKey(this.#moment));
    if (!shown || typeof space === "string") return super.skin(mesh, space);
    const positions = new Float32Array(shown.length);
    transformPoints(positions, shown, space);
    return { positions, normals: undefined, surelyFinite: false };
  }
}
