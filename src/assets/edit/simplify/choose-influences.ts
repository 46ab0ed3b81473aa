// Meets a limit on influences by dropping, for each vertex, those whose loss moves it least in the rig's own motion.

import { product } from "../../../core/math/matrix.js";
import { spread } from "../../bake/plans.js";
import { NodePlayer } from "../../bake/player.js";
import { type BakedScene, type JointWeights, jointsOf } from "../../bake/scene.js";
import { rewriteWeights, type VertexEdit } from "../../bake/weights.js";

const MOST_POSES = 24;
/** Beyond the limit, this many of the heaviest are weighed. Any lighter ones just go. */
const MOST_CANDIDATES = 6;

function posesOf({ nodes, clips }: BakedScene): Float64Array[] {
  const posed = new NodePlayer(nodes.map((node) => ({ ...node, rest: node.posed }))).load([]);
  posed.play(0);
  const player = new NodePlayer(nodes);
  const frames = clips.flatMap(({ tracks, seconds }) => Array.from(seconds, (time) => ({ tracks, time })));
  const played = spread(frames, MOST_POSES).map(({ tracks, time }) => {
    player.load(tracks).play(time);
    return player.nodeToWorld.data.slice();
  });
  return [posed.nodeToWorld.data, ...played];
}

/** For each joint of a mesh, its skinning matrix in each pose, end to end. */
function palettesOf(
  { nodes, meshes }: BakedScene,
  mesh: number,
  poses: readonly Float64Array[],
): Map<number, Float64Array> {
  const { skin, inverseBinds } = meshes[mesh];
  const paletteOf = (joint: number): [number, Float64Array] => {
    const bind = inverseBinds?.get(joint) ?? nodes[joint].inverseBind;
    const palette = new Float64Array(16 * poses.length);
    for (const [pose, data] of poses.entries()) {
      palette.set(product(data.subarray(16 * joint, 16 * joint + 16), bind), 16 * pose);
    }
    return [joint, palette];
  };
  return new Map(skin ? jointsOf(skin).map(paletteOf) : []);
}

class Chooser {
  /** For each of a vertex's joints, in each pose: its weight times how far it would put the vertex from its true place. */
  #pulls = new Float64Array();
  readonly #truth: Float64Array;
  readonly #dropped: Float64Array;

  constructor(
    private readonly palettes: ReadonlyMap<number, Float64Array>,
    private readonly positions: Float32Array,
    poses: number,
    private readonly most: number,
  ) {
    this.#truth = new Float64Array(3 * poses);
    this.#dropped = new Float64Array(3 * poses);
  }

  readonly edit: VertexEdit = (joints, weights, vertex) => {
    if (joints.length <= this.most) return;
    this.#fillPulls(joints, weights, vertex);
    this.#dropped.fill(0);
    let left = 1;
    for (let count = joints.length; count > this.most; count--) {
      const i = count > this.most + MOST_CANDIDATES ? count - 1 : this.#cheapest(joints, weights, left);
      for (let at = 0; at < this.#dropped.length; at++) this.#dropped[at] += this.#pulls[i * this.#dropped.length + at];
      left -= weights[joints[i]];
      weights[joints[i]] = 0;
    }
    let kept = 0;
    for (const joint of joints) if (weights[joint] > 0) joints[kept++] = joint;
    joints.length = kept;
  };

  #fillPulls(joints: readonly number[], weights: Float64Array, vertex: number): void {
    const truth = this.#truth.fill(0);
    if (this.#pulls.length < joints.length * truth.length)
      this.#pulls = new Float64Array(2 * joints.length * truth.length);
    const pulls = this.#pulls;
    const [x, y, z] = this.positions.subarray(3 * vertex, 3 * vertex + 3);
    joints.forEach((joint, i) => {
      const m = this.palettes.get(joint) as Float64Array;
      for (let at = 0; at < truth.length; at++) {
        const row = 16 * Math.floor(at / 3) + (at % 3);
        pulls[i * truth.length + at] = m[row] * x + m[row + 4] * y + m[row + 8] * z + m[row + 12];
        truth[at] += weights[joint] * pulls[i * truth.length + at];
      }
    });
    for (let at = 0; at < joints.length * truth.length; at++) {
      pulls[at] = weights[joints[Math.floor(at / truth.length)]] * (pulls[at] - truth[at % truth.length]);
    }
  }

  /** All the pulls sum to nothing, so a vertex errs by those that are dropped, over the weight that is left. */
  #cheapest(joints: readonly number[], weights: Float64Array, left: number): number {
    const [dropped, pulls] = [this.#dropped, this.#pulls];
    let best = -1;
    let bestError = Infinity;
    // From the lightest up, and only for a clear gain, so that poses which tell nothing leave the heaviest.
    for (let i = joints.length - 1; i >= 0; i--) {
      if (weights[joints[i]] === 0) continue;
      let worst = 0;
      for (let at = 0; at < dropped.length; at += 3) {
        let squared = 0;
        for (let k = at; k < at + 3; k++) squared += (dropped[k] + pulls[i * dropped.length + k]) ** 2;
        worst = Math.max(worst, squared);
      }
      const error = Math.sqrt(worst) / Math.max(1e-9, left - weights[joints[i]]);
      if (best >= 0 && !(error < 0.95 * bestError - 1e-6)) continue;
      best = i;
      bestError = error;
    }
    return best;
  }
}

export function influenceChooser(scene: BakedScene, most: number): (skin: JointWeights, mesh: number) => JointWeights {
  const poses = posesOf(scene);
  return (skin, mesh) => {
    const chooser = new Chooser(palettesOf(scene, mesh, poses), scene.meshes[mesh].positions, poses.length, most);
    return rewriteWeights(skin, scene.nodes.length, (joint) => joint, chooser.edit);
  };
}
