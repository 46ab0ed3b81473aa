// Gives the skin fitting what it works on: a baked mesh's joints in each pose, and where the rig puts its vertices.

import { createMatrixList, type Mat4, multiplyAffine } from "../../core/math/matrix.js";
import { reserveMemory } from "../../core/model/memory.js";
import type { Moment } from "../../core/model/motion.js";
import { sampleTrack } from "../../runtime/animation/track.js";
import { restPose } from "../../runtime/pose/rest.js";
import type { Baking } from "./baking.js";
import { fromOriginOf } from "./binding.js";
import { NodePlayer } from "./player.js";
import { type BakedClip, type BakedMesh, type BakedScene, jointsOf, restValue } from "./scene.js";
import { ShownEvaluator } from "./shown-evaluator.js";
import type { SkinMotion } from "./skin-fit/skin-motion.js";

/** A fit plays each pose many times, so poses that constraints had to solve are kept, up to this many bytes. */
const MOST_POSE_BYTES = 128 * 2 ** 20;

/** Writes the weights of a mesh's morph targets at a time of a clip, or without one, in the document's pose. */
export function morphSampler(
  scene: BakedScene,
  mesh: number,
  clip: BakedClip | undefined,
): (out: Float64Array, time: number) => void {
  const track = clip?.tracks.find(({ path, target }) => path === "weights" && target === mesh);
  const playable = track && { ...track, slot: 0 };
  const rest = restValue(scene, { path: "weights", target: mesh });
  return (out, time) => (playable ? sampleTrack(out, playable, time) : out.set(rest));
}

function mixMorphs(out: Float32Array, { positions, targets }: BakedMesh, weights: Float64Array): void {
  out.set(positions);
  for (const [index, { offsets }] of targets.entries()) {
    const weight = weights[index];
    for (let i = 0; weight !== 0 && i < out.length; i++) out[i] += weight * offsets[i];
  }
}

/** Plays a scene, which must be in the rig's own coordinate system, beside its rig. */
export class SceneMotion {
  readonly #source: ShownEvaluator;
  readonly #worldToFitted: Mat4;
  readonly #solved = new Map<Moment, Float64Array>();
  readonly #keepsPoses: boolean;

  /** `moments` are some or all of the bake's. */
  constructor(
    private readonly baking: Baking,
    private readonly scene: BakedScene,
    private readonly moments: readonly Moment[],
  ) {
    // Fitting to recordings of only some frames would make the mesh jump on those.
    this.#source = new ShownEvaluator(baking.rig, baking.moments);
    this.#worldToFitted = fromOriginOf(restPose(baking.rig));
    const { boneToArmature, objectToWorld } = this.#source.pose;
    const bytes = moments.length * (boneToArmature.data.byteLength + objectToWorld.data.byteLength);
    this.#keepsPoses = baking.rig.schedule !== undefined && bytes <= MOST_POSE_BYTES;
    if (this.#keepsPoses) reserveMemory("Keeping poses", bytes);
  }

  of(index: number): SkinMotion {
    const { scene, moments } = this;
    const mesh = scene.meshes[index];
    const joints = mesh.skin ? jointsOf(mesh.skin) : [];
    const clips = new Map(this.baking.plans.map(({ motion, shift }, at) => [motion, { clip: scene.clips[at], shift }]));
    const inPose = new NodePlayer(scene.nodes.map((node) => ({ ...node, rest: node.posed }))).load([]);
    const inClip = new NodePlayer(scene.nodes);
    const palette = createMatrixList(scene.nodes.length);
    const positions = mesh.positions.slice();
    const [weights, mixed] = [0, 1].map(() => new Float64Array(mesh.targets.length));
    let loaded: BakedClip | undefined;
    let sampleMorphs = morphSampler(scene, index, loaded);

    const at: SkinMotion["at"] = (frame) => {
      const moment = moments[frame];
      const { clip, shift = 0 } = (moment.motion && clips.get(moment.motion)) ?? {};
      if (clip !== loaded) {
        loaded = clip;
        inClip.load(clip?.tracks ?? []);
        sampleMorphs = morphSampler(scene, index, clip);
      }
      const time = ((moment.frame ?? 0) + shift) / scene.fps;
      const player = clip ? inClip : inPose;
      player.play(time);
      for (const joint of joints) {
        const out = multiplyAffine(palette.at[joint], this.#worldToFitted, player.nodeToWorld.at[joint]);
        multiplyAffine(out, out, mesh.inverseBinds?.get(joint) ?? scene.nodes[joint].inverseBind);
      }
      sampleMorphs(weights, time);
      if (weights.some((weight, target) => weight !== mixed[target])) mixMorphs(positions, mesh, weights);
      mixed.set(weights);
      this.#poseSource(moment);
      return { palette: palette.data, positions, wanted: this.#source.skin(index, this.#worldToFitted).positions };
    };
    return { vertexCount: positions.length / 3, frameCount: moments.length, at };
  }

  #poseSource(moment: Moment): void {
    const source = this.#source;
    const [bones, objects] = [source.pose.boneToArmature.data, source.pose.objectToWorld.data];
    source.animate(moment);
    const known = this.#solved.get(moment);
    if (known) {
      bones.set(known.subarray(0, bones.length));
      objects.set(known.subarray(bones.length));
      return;
    }
    source.solve();
    if (!this.#keepsPoses) return;
    const both = new Float64Array(bones.length + objects.length);
    both.set(bones);
    both.set(objects, bones.length);
    this.#solved.set(moment, both);
  }
}
