// Rounds a scene's numbers as a file will, so that what is measured is what is written.

import { FLOAT32_EPSILON } from "../../core/math/numbers.js";
import type { BakedClip, BakedScene, BakedTrack } from "./scene.js";
import { editWeights, type Influence } from "./weights.js";

export const ROTATION_STEPS = 32767;
export const WEIGHT_STEPS = 65535;

/** Times must rise in float32. If two round to the same number, the earlier is lowered, so a jump stays a jump. */
export function roundTimes(seconds: ArrayLike<number>): Float32Array {
  const times = new Float32Array(seconds);
  for (let key = times.length - 1; key > 0; key--) {
    if (times[key - 1] >= times[key]) times[key - 1] = times[key] - Math.abs(times[key]) * FLOAT32_EPSILON;
  }
  for (let key = 1; key < times.length && times[key] === 0; key++) times[key] = key * 2 ** -100;
  return times;
}

/** A spline's tangents can be longer than 1, which 16 bits cannot hold. */
export function quantizeRotations(clip: BakedClip): BakedClip {
  const round = (value: number): number => Math.round(value * ROTATION_STEPS) / ROTATION_STEPS;
  const quantize = (track: BakedTrack): BakedTrack =>
    track.path === "rotation" && track.interpolation !== "CUBICSPLINE"
      ? { ...track, values: track.values.map(round), isQuantized: true }
      : track;
  return { ...clip, tracks: clip.tracks.map(quantize) };
}

/** Rounds the running sum, so that the steps add up to exactly the whole. */
function roundWeights(list: readonly Influence[]): Influence[] {
  let [sum, spent] = [0, 0];
  return list.map(([joint, weight], rank) => {
    sum = rank + 1 === list.length ? 1 : Math.min(1, sum + weight);
    const steps = Math.round(sum * WEIGHT_STEPS) - spent;
    spent += steps;
    return [joint, steps];
  });
}

export function quantizeWeights(scene: BakedScene): BakedScene {
  const meshes = scene.meshes.map((mesh) => ({
    ...mesh,
    skinsAsSource: mesh.skinsAsSource && !mesh.skin,
    skin: mesh.skin && editWeights(mesh.skin, roundWeights),
  }));
  return { ...scene, meshes, hasQuantizedWeights: true };
}
