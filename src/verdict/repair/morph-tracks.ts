// Keys morph weights. One track holds the weights of all a mesh's targets, so new ones are merged with those it has.

import type { Floats } from "../../../schemas/values.js";
import { quote, quoteAll } from "../../core/issues/wording.js";
import type { Mesh, ShapeKey } from "../../core/model/mesh.js";
import type { Track } from "../../core/model/motion.js";
import { sampleTrack } from "../../runtime/animation/track.js";
import { compareKeys } from "../difference/keys.js";
import type { Mending } from "./clips.js";
import type { Draft } from "./draft.js";
import type { Animation } from "./gltf/animations.js";
import { placeholderFor, setDefaultWeights } from "./gltf/meshes.js";
import type { MeshToMend } from "./skins.js";

/** A spline is written as straight pieces, this many to a frame. */
const PIECES_A_FRAME = 4;
const sampled = new Float64Array(1);

export function weightAt(track: Track, seconds: number): number {
  sampleTrack(sampled, track, seconds);
  return sampled[0];
}

export function weightTrack(seconds: Floats, values: Floats, steps = false): Track {
  return { slot: 0, size: 1, seconds, values, interpolation: steps ? "STEP" : "LINEAR" };
}

/** The weight of each of the mesh's targets in an animation, as the file plays it. */
export function playedWeights({ exported, defaultWeights }: Draft, mesh: Mesh, animation?: Animation): Track[] {
  const constant = (slot: number): Track =>
    weightTrack(Float64Array.of(0), Float64Array.of(exported.rig.baseChannels.channels[slot]));
  return mesh.shapeKeys.slice(1).map(({ slot }) => (animation?.tracks ?? defaultWeights).get(slot) ?? constant(slot));
}

const moves = ({ values, size }: Track): boolean =>
  values.some((value, i) => Math.abs(value - values[i % size]) > 1e-6);

/** Whether all of these that move snap from value to value. */
export function areStepped(tracks: readonly Track[]): boolean {
  const moving = tracks.filter(moves);
  return moving.length > 0 && moving.every(({ interpolation }) => interpolation === "STEP");
}

/** A step is made this long before its time, so that rounding cannot put the frame itself on the slope. */
const stepGap = (time: number): number => Math.max(1e-4, 4e-6 * time);

/** The times at which straight pieces must meet to play the track. */
function cornersOf({ seconds, interpolation }: Track, fps: number): number[] {
  return [...seconds].flatMap((time, key) => {
    if (key === 0) return time;
    const span = time - seconds[key - 1];
    const gap = Math.min(span / 3, stepGap(time));
    if (interpolation === "STEP") return [time - 2 * gap, time - gap, time];
    const pieces = Math.min(1000, Math.ceil(span * fps * PIECES_A_FRAME));
    return Array.from({ length: pieces }, (_, piece) => time - (span * piece) / pieces);
  });
}

/** Writes the weights of all a mesh's targets: into an animation, or without one, as the defaults. */
export function writeWeights(draft: Draft, { copies }: MeshToMend, tracks: Track[], animation?: Animation): void {
  if (!animation) {
    const weights = tracks.map(({ values }) => values[0]);
    for (const copy of copies) setDefaultWeights(copy, weights);
    return;
  }
  const steps = areStepped(tracks);
  const keyed = tracks.filter(({ seconds }) => seconds.length > 1);
  const lists = (keyed.length > 0 ? keyed : tracks.slice(-1)).map((track) =>
    steps || track.interpolation === "LINEAR" || !moves(track)
      ? track.seconds
      : cornersOf(track, draft.exported.rig.fps),
  );
  const times = [...new Set(lists)].flatMap((list) => Array.from(list, Math.fround));
  const seconds = Float64Array.from(new Set(times)).sort();
  const values = new Float32Array(seconds.length * tracks.length);
  for (const [at, track] of tracks.entries()) {
    // Each step was moved a little earlier, so a stepped track is read that little later.
    const lead = !steps && track.interpolation === "STEP" ? 1.5 : 0;
    for (let key = 0; key < seconds.length; key++)
      values[key * tracks.length + at] = weightAt(track, seconds[key] + lead * stepGap(seconds[key]));
  }
  const node = copies.find(({ file }) => file === animation.file)?.node ?? placeholderFor(copies[0], animation.file);
  animation.setWeights(node, seconds, values, steps);
}

/** Writes the wanted weights of the morph targets that do not follow their shape keys. */
export function mendMorphTracks({ draft, difference, clips }: Mending, meshes: readonly MeshToMend[]): void {
  const keyables = difference.keyables.filter(({ shapeKey }) => shapeKey);
  for (const { action, animation, moments, seconds } of keyables.length > 0 ? clips : []) {
    const motion = animation?.clip;
    const frames = moments.map((source, at) => ({
      source,
      exported: motion ? { motion, frame: seconds[at] * draft.exported.rig.fps } : {},
    }));
    const wrong = compareKeys(difference.tree, difference.source, keyables, frames).filter(
      ({ error }) => error > draft.settings.bound / 2,
    );
    const changed = meshes.filter((each) => {
      const tracks = playedWeights(draft, each.mesh, animation);
      const own = wrong.filter(({ keyable }) => each.mesh.shapeKeys.includes(keyable.shapeKey?.target as ShapeKey));
      for (const series of own) {
        const target = series.keyable.shapeKey?.target as ShapeKey;
        const weights = seconds.map((_, at) => series.wanted(at)[12]);
        const track = weightTrack(seconds, weights);
        tracks[each.mesh.shapeKeys.indexOf(target) - 1] = track;
        (animation?.tracks ?? draft.defaultWeights).set(target.slot, track);
      }
      if (own.length > 0) writeWeights(draft, each, tracks, animation);
      return own.length > 0;
    });
    if (changed.length === 0) continue;
    const keys = [...new Set(wrong.map(({ keyable }) => keyable.name))];
    const names = changed.map(({ mesh }) => mesh.name);
    draft.record({
      kind: "morph_weights",
      message: `Wrote the weights of ${quoteAll(keys, 3)} on ${quoteAll(names, 3)}${action === undefined ? "" : ` in ${quote(action)}`}.`,
      action,
      meshes: names,
      error_before: Math.max(...wrong.map(({ error }) => error)),
      error_after: 0,
    });
  }
}
