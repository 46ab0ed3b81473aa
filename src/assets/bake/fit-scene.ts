// Fits a baked scene's skins to its rig. The scene must be in the rig's own coordinate system.

import { reserveMemory } from "../../core/model/memory.js";
import { NamePool } from "../document/names.js";
import type { Baking } from "./baking.js";
import { limitInfluences } from "./limit-influences.js";
import { spread } from "./plans.js";
import type { BakedClip, BakedScene, BakedTrack } from "./scene.js";
import { morphSampler, SceneMotion } from "./scene-motion.js";
import { type Correctives, correctiveName, fitCorrectives } from "./skin-fit/correctives.js";
import { fitWeights } from "./skin-fit/fit-weights.js";

/** A corrective's offsets and normals are held by the fit, the scene, the rig that plays it and the file. */
const BYTES_A_CORRECTED_VERTEX = 100;

/** The scene with at most `most` weights on a vertex. Vertices that this moves by over `bound` get refitted weights. */
export function withFittedWeights(baking: Baking, scene: BakedScene, most: number, bound: number): BakedScene {
  const { moments, sampleSize, progress } = baking;
  const motion = new SceneMotion(baking, scene, spread(moments, sampleSize));
  return limitInfluences(
    scene,
    most,
    (skin, mesh) => fitWeights(motion.of(mesh), skin, { maxInfluences: most, bound, progress }).weights,
  );
}

/** glTF keys all of a mesh's morph targets in one track, so the mesh's own are sampled on each frame beside `added`. */
function withMorphKeys(scene: BakedScene, mesh: number, clip: BakedClip, added: Float32Array): BakedClip {
  const { seconds } = clip;
  const own = new Float64Array(scene.meshes[mesh].targets.length);
  const count = added.length / seconds.length;
  const size = own.length + count;
  const sampleOwn = morphSampler(scene, mesh, clip);
  const values = new Float32Array(size * seconds.length);
  for (const [key, time] of seconds.entries()) {
    sampleOwn(own, time);
    values.set(own, size * key);
    values.set(added.subarray(count * key, count * (key + 1)), size * key + own.length);
  }
  const track: BakedTrack = { path: "weights", target: mesh, size, seconds, values, interpolation: "LINEAR" };
  return {
    ...clip,
    tracks: [...clip.tracks.filter(({ path, target }) => path !== "weights" || target !== mesh), track],
  };
}

function withTargets(baking: Baking, scene: BakedScene, index: number, { targets, weights }: Correctives): BakedScene {
  const mesh = scene.meshes[index];
  const names = new NamePool(mesh.targets.map(({ name }) => name));
  const hasPose = baking.moments[0].motion === undefined;
  const added = targets.map(({ offsets }, i) => ({
    name: names.claim(correctiveName(i)),
    offsets,
    weight: hasPose ? weights[i] : 0,
  }));
  const keys = baking.byClip(weights, targets.length);
  return {
    ...scene,
    meshes: scene.meshes.with(index, { ...mesh, skinsAsSource: false, targets: [...mesh.targets, ...added] }),
    clips: scene.clips.map((clip, at) => withMorphKeys(scene, index, clip, keys[at])),
  };
}

/** Adds to each of these meshes the fewest corrective morph targets, up to `maxMorphs`, that bring it within `bound`. */
export function withCorrectives(
  baking: Baking,
  scene: BakedScene,
  meshes: readonly number[],
  bound: number,
  maxMorphs: number,
): BakedScene {
  const { moments, progress, rig } = baking;
  const vertices = meshes.reduce((sum, mesh) => sum + rig.meshes[mesh].vertexCount, 0);
  reserveMemory("Fitting correctives", BYTES_A_CORRECTED_VERTEX * vertices * Math.min(maxMorphs, moments.length + 1));
  const motion = new SceneMotion(baking, scene, moments);
  return meshes.reduce((corrected, mesh) => {
    const { skin } = scene.meshes[mesh];
    const correctives = skin && fitCorrectives(motion.of(mesh), skin, { bound, maxMorphs, progress });
    return correctives?.targets.length ? withTargets(baking, corrected, mesh, correctives) : corrected;
  }, scene);
}
