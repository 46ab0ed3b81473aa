// A few sample vertices represent all those that a bone moves, so the time to choose bones does not grow with the meshes.
import { vec3 } from "gl-matrix";
import {
  createMatrixList,
  createVector,
  IDENTITY,
  type MatrixList,
  pointAlongY,
  product,
} from "../../../core/math/matrix.js";
import type { Moment } from "../../../core/model/motion.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { skinMatrix } from "../../../runtime/pose/bone.js";
import { restPose } from "../../../runtime/pose/rest.js";
import { basisPositions } from "../../../runtime/skin/shape-keys.js";
import { bindMesh } from "../../bake/binding.js";

/** A vertex at rest in the armature's space, and its weight on one bone. */
export interface SkinSample {
  readonly bone: number;
  readonly point: Float64Array;
  readonly weight: number;
}

/** Keeps seven samples: the furthest from a centre, times weight, in each direction of each axis, and the heaviest. */
class Extremes {
  readonly samples: SkinSample[] = [];
  readonly #scores = new Float64Array(7).fill(-Infinity);

  constructor(private readonly centre: ArrayLike<number>) {}

  offer(bone: number, point: Float64Array, weight: number): void {
    for (let way = 0; way < 7; way++) {
      const score = weight * (way === 6 ? 1 : (way < 3 ? 1 : -1) * (point[way % 3] - this.centre[way % 3]));
      if (score <= this.#scores[way]) continue;
      this.#scores[way] = score;
      this.samples[way] = { bone, point: point.slice(), weight };
    }
  }
}

const headOf = ({ skeleton }: Rig, bone: number): Float64Array =>
  (skeleton.restToArmature.at[bone] ?? IDENTITY).subarray(12, 15);

/** Each bone's samples, then those of the vertices that no bone moves. Without meshes, the bones' ends are used. */
export function skinSamplesOf(rig: Rig, weightTargets: Int32Array): SkinSample[][] {
  const { count, restToArmature, lengths } = rig.skeleton;
  const extremes = Array.from({ length: count + 1 }, (_, bone) => new Extremes(headOf(rig, bone)));
  const rest = restPose(rig);
  const point = createVector();
  for (const mesh of rig.meshes) {
    const { deformers, influences } = bindMesh(rig, mesh, rest, { isRigid: false, weightTargets }, new Map());
    const toArmature = deformers.map(({ bone, meshToBone }) =>
      product(restToArmature.at[bone] ?? IDENTITY, meshToBone),
    );
    const positions = basisPositions(mesh);
    for (let vertex = 0; influences && vertex < mesh.vertexCount; vertex++) {
      for (let i = influences.offsets[vertex]; i < influences.offsets[vertex + 1]; i++) {
        const deformer = influences.joints[i];
        const bone = deformers[deformer].bone === NONE ? count : deformers[deformer].bone;
        vec3.set(point, positions[3 * vertex], positions[3 * vertex + 1], positions[3 * vertex + 2]);
        vec3.transformMat4(point, point, toArmature[deformer]);
        if (influences.weights[i] > 0) extremes[bone].offer(bone, point, influences.weights[i]);
      }
    }
  }
  for (let bone = 0; rig.meshes.length === 0 && bone < count; bone++) {
    if (weightTargets[bone] !== bone) continue;
    for (const along of [0, lengths[bone]])
      extremes[bone].offer(bone, pointAlongY(point, restToArmature.at[bone], along), 1);
  }
  return extremes.map(({ samples }) => samples);
}

/** Where the poses show no difference, a bone that reaches further is taken to matter more, by this much. */
const UNSEEN_MOTION = 1e-3;
const WORST_KEPT = 4;

/** Measures, in some poses, how far vertices move when their weights go to another bone. */
export class ReweightingCost {
  /** Each pose's skinning matrices, with the identity after the last bone's. */
  readonly #poses: MatrixList[];

  constructor(
    private readonly rig: Rig,
    moments: readonly Moment[],
  ) {
    const evaluator = new Evaluator(rig);
    this.#poses = moments.map((moment) => {
      const pose = evaluator.evaluate(moment);
      const matrices = createMatrixList(rig.skeleton.count + 1);
      for (let bone = 0; bone < rig.skeleton.count; bone++) skinMatrix(matrices.at[bone], rig, pose, bone);
      return matrices;
    });
  }

  /** The furthest that a sample moves if its weight goes to `target`. */
  errorOf({ bone, point, weight }: SkinSample, target: number): number {
    let worst = 0;
    for (const { data } of this.#poses) {
      let squared = 0;
      for (let row = 0, own = 16 * bone, other = 16 * target; row < 3; row++, own++, other++) {
        let gap = data[own + 12] - data[other + 12];
        for (let axis = 0; axis < 3; axis++) gap += (data[own + 4 * axis] - data[other + 4 * axis]) * point[axis];
        squared += gap * gap;
      }
      worst = Math.max(worst, squared);
    }
    return weight * (Math.sqrt(worst) + UNSEEN_MOTION * vec3.distance(point, headOf(this.rig, bone)));
  }

  /** The samples of a bone that has received the weights of others: the outermost, and those that it already moves most. */
  narrow(samples: readonly SkinSample[], target: number): SkinSample[] {
    const extremes = new Extremes(headOf(this.rig, target));
    for (const { bone, point, weight } of samples) extremes.offer(bone, point, weight);
    const judged = samples.map((sample) => ({ sample, error: this.errorOf(sample, target) }));
    const worst = judged.sort((a, b) => b.error - a.error).slice(0, WORST_KEPT);
    return [...extremes.samples, ...worst.map(({ sample }) => sample)];
  }
}
