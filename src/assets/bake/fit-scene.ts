// Fits a baked scene's skins to its rig. The scene must be in the rig's own coordinate system.

import { multiplyAffine } from "../../core/math/matrix.js";
import type { Moment } from "../../core/model/motion.js";
import { sampleTrack } from "../../runtime/animation/track.js";
import { ShownEvaluator } from "../../runtime/evaluate/player.js";
import { fromOriginOf, restPose } from "../../runtime/pose/rest.js";
import { NamePool } from "../document/names.js";
import type { Baking } from "./baking.js";
import { linearlySkinned } from "./losses.js";
import { NodePlayer } from "./player.js";
import {
  type BakedClip,
  type BakedMesh,
  type BakedScene,
  type BakedTrack,
  channelOf,
  type JointWeights,
  restValue,
} from "./scene.js";
import { correctiveName } from "./skin-fit/correctives.js";
import { type FittedSkin, fitSkins, type SkinSettings, worstCurve } from "./skin-fit/fit-skins.js";
import type { SkinToFit } from "./skin-fit/surface.js";

/** The weights of a mesh's own morph targets at a time of a clip, or without one, in the document's pose. */
function morphWeights(scene: BakedScene, mesh: number, clip: BakedClip | undefined, time: number): Float64Array {
  const track = clip?.tracks.find(({ path, target }) => path === "weights" && target === mesh);
  const weights = restValue(scene, { path: "weights", target: mesh });
  if (track) sampleTrack(weights, { ...track, slot: 0 }, time);
  return weights;
}

function shaped({ positions, targets }: BakedMesh, weights: Float64Array): Float32Array {
  const mixed = weights.some(Boolean) ? positions.slice() : positions;
  for (const [index, { offsets }] of targets.entries()) {
    const weight = weights[index];
    for (let i = 0; weight !== 0 && i < mixed.length; i++) mixed[i] += weight * offsets[i];
  }
  return mixed;
}

/** These meshes of the scene, played beside the rig at each of the bake's moments. */
function skinsToFit({ rig, moments, plans }: Baking, scene: BakedScene, meshes: readonly number[]) {
  // A mesh that keeps Preserve Volume is fitted as a linear skin, to its own weights played that way.
  const linear = rig.meshes.map((mesh, index) => (scene.meshes[index].preservesVolume ? linearlySkinned(mesh) : mesh));
  const source = new ShownEvaluator({ ...rig, meshes: linear }).forFitting(moments);
  const fromWorld = fromOriginOf(restPose(rig));
  const inPose = new NodePlayer(scene.nodes.map((node) => ({ ...node, rest: node.posed })));
  const clips = new Map(plans.map(({ motion, shift }, at) => [motion, { clip: scene.clips[at], shift }]));
  const inClip = new NodePlayer(scene.nodes);
  let [played, loaded]: [Moment?, BakedClip?] = [];
  inPose.load([]).play(0);
  return meshes.map((index): SkinToFit & { index: number } => {
    const mesh = scene.meshes[index];
    const at: SkinToFit["at"] = (frame) => {
      const moment = moments[frame];
      const { clip, shift = 0 } = (moment.motion && clips.get(moment.motion)) ?? {};
      const time = ((moment.frame ?? 0) + shift) / scene.fps;
      if (clip && clip !== loaded) inClip.load(clip.tracks);
      if (moment !== played) source.evaluate(moment);
      if (moment !== played && clip) inClip.play(time);
      [played, loaded] = [moment, clip ?? loaded];
      return {
        positions: mesh.targets.length > 0 ? shaped(mesh, morphWeights(scene, index, clip, time)) : mesh.positions,
        wanted: source.skin(index, fromWorld).positions,
        skinMatrix(out, joint) {
          multiplyAffine(out, fromWorld, (clip ? inClip : inPose).nodeToWorld.at[joint]);
          multiplyAffine(out, out, mesh.inverseBinds?.get(joint) ?? scene.nodes[joint].inverseBind);
        },
      };
    };
    return { index, positions: mesh.positions, painted: mesh.skin as JointWeights, at };
  });
}

/** glTF keys all of a mesh's morph targets in one track, so the mesh's own are sampled on each frame beside the new. */
function withTargets(baking: Baking, scene: BakedScene, index: number, targets: FittedSkin["targets"]): BakedScene {
  const mesh = scene.meshes[index];
  const names = new NamePool(mesh.targets.map(({ name }) => name));
  const hasPose = baking.moments[0].motion === undefined;
  const added = targets.map(({ offsets, weights }, i) => ({
    name: names.claim(correctiveName(i)),
    offsets,
    weight: hasPose ? weights[0] : 0,
  }));
  const size = mesh.targets.length + added.length;
  const keys = targets.map(({ weights }) => baking.byClip(weights));
  const clips = scene.clips.map((clip, at) => {
    const { seconds } = clip;
    const values = new Float32Array(size * seconds.length);
    for (const [key, time] of seconds.entries()) {
      values.set([...morphWeights(scene, index, clip, time), ...keys.map((each) => each[at][key])], size * key);
    }
    const track: BakedTrack = { path: "weights", target: index, size, seconds, values, interpolation: "LINEAR" };
    return { ...clip, tracks: [...clip.tracks.filter((other) => channelOf(other) !== channelOf(track)), track] };
  });
  return { ...scene, meshes: scene.meshes.with(index, { ...mesh, targets: [...mesh.targets, ...added] }), clips };
}

/** The scene with new weights for these meshes, the same with their correctives too, and each mesh's fit. */
export function fitScene(
  baking: Baking,
  scene: BakedScene,
  meshes: readonly number[],
  settings: Omit<SkinSettings, "frameCount" | "progress" | "size">,
) {
  const { moments, progress, tolerances } = baking;
  const all = { ...settings, frameCount: moments.length, size: tolerances.size, progress };
  const surfaces = meshes.length > 0 ? [...fitSkins(skinsToFit(baking, scene, meshes), all)] : [];
  const fits = new Map(surfaces.flatMap(({ skins }) => Array.from(skins, ([{ index }, fit]) => [index, fit] as const)));
  const withWeights = (mesh: BakedMesh, index: number): BakedMesh =>
    fits.has(index) ? { ...mesh, skinsAsSource: false, skin: fits.get(index)?.weights } : mesh;
  const reweighted = { ...scene, meshes: scene.meshes.map(withWeights) };
  const corrected = [...fits].reduce<BakedScene>(
    (soFar, [index, { targets }]) => (targets.length > 0 ? withTargets(baking, soFar, index, targets) : soFar),
    reweighted,
  );
  const curves = surfaces.map(({ curve }) => curve);
  return { reweighted, corrected, fits, curve: worstCurve(curves) };
}
