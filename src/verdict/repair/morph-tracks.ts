// Keys morph weights. One track holds the weights of all a mesh's targets, so new ones are merged with those it has.

import { quote, quoteAll } from "../../core/issues/wording.js";
import type { Clip, Track } from "../../core/model/motion.js";
import { sampleTrack } from "../../runtime/animation/track.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { shapeValue } from "../../runtime/skin/shape-keys.js";
import type { Draft } from "./draft.js";
import type { ExportedMesh } from "./exported-model.js";
import { refusePartialWeights, TrackWriter } from "./gltf/animations.js";
import { setDefaultWeights } from "./gltf/meshes.js";
import type { Goals } from "./goals.js";

/** One target's weight over time. It writes channel 0. */
export type WeightTrack = Omit<Track, "slot" | "size">;

/** A spline is written as straight pieces, this many to a frame. */
const PIECES_A_FRAME = 4;
const sampled = new Float64Array(1);

function weightAt(track: WeightTrack, seconds: number): number {
  sampleTrack(sampled, { ...track, slot: 0, size: 1 }, seconds);
  return sampled[0];
}

export const linearTrack = (seconds: ArrayLike<number>, values: ArrayLike<number>): WeightTrack => ({
  seconds: Float64Array.from(seconds),
  values: Float64Array.from(values),
  interpolation: "LINEAR",
});

/** The weight of each of the mesh's targets in an animation, as the file plays it. */
export function playedWeights({ model }: Draft, { data }: ExportedMesh, animation: number | undefined): WeightTrack[] {
  const constant = (slot: number): WeightTrack => linearTrack([0], [model.rig.baseChannels.channels[slot]]);
  return data.shapeKeys.slice(1).map(({ slot }) => model.trackOf(animation, slot) ?? constant(slot));
}

const moves = ({ values, size = 1 }: WeightTrack & { size?: number }): boolean =>
  values.some((value, i) => Math.abs(value - values[i % size]) > 1e-6);

/** Whether a clip snaps from pose to pose. Its correctives must then snap too. */
export const holdsPoses = ({ tracks }: Clip): boolean => {
  const moving = tracks.filter((track) => track.size > 1 && moves(track));
  return moving.length > 0 && moving.every(({ interpolation }) => interpolation === "STEP");
};

/** The times at which straight pieces must meet to play the track. */
function cornersOf({ seconds, interpolation }: WeightTrack, fps: number): number[] {
  return [...seconds].flatMap((time, key) => {
    if (key === 0 || interpolation === "LINEAR") return time;
    const span = time - seconds[key - 1];
    // A step is made just before its time, so that rounding cannot put the frame itself on the slope.
    const gap = Math.min(span / 3, Math.max(1e-4, 4e-6 * time));
    if (interpolation === "STEP") return [time - 2 * gap, time - gap, time];
    const pieces = Math.min(1000, Math.ceil(span * fps * PIECES_A_FRAME));
    return Array.from({ length: pieces }, (_, piece) => time - (span * piece) / pieces);
  });
}

/** Writes the weights of all a mesh's targets: into an animation, or without one, as the defaults. */
export function writeWeights(
  draft: Draft,
  { node }: ExportedMesh,
  animation: number | undefined,
  tracks: readonly WeightTrack[],
): void {
  if (animation === undefined) {
    setDefaultWeights(
      draft.file,
      node,
      tracks.map(({ values }) => values[0]),
    );
    return;
  }
  refusePartialWeights(draft.file, node);
  const moving = tracks.filter(moves);
  const steps = moving.length > 0 && moving.every(({ interpolation }) => interpolation === "STEP");
  const keyed = tracks.filter(({ seconds }) => seconds.length > 1);
  const times = new Set<number>();
  for (const track of keyed.length > 0 ? keyed : tracks.slice(-1)) {
    for (const time of steps || !moves(track) ? track.seconds : cornersOf(track, draft.model.rig.fps))
      times.add(Math.fround(time));
  }
  const seconds = Float64Array.from(times).sort();
  // Each step was moved a little earlier, so a stepped track is read that little later.
  const lead = (track: WeightTrack, time: number): number =>
    !steps && track.interpolation === "STEP" ? 1.5 * Math.max(1e-4, 4e-6 * time) : 0;
  const values = new Float32Array(seconds.length * tracks.length).map((_, at) => {
    const [track, time] = [tracks[at % tracks.length], seconds[Math.floor(at / tracks.length)]];
    return weightAt(track, time + lead(track, time));
  });
  new TrackWriter(draft.file, animation).set(node, "weights", {
    seconds,
    values,
    interpolation: steps ? "STEP" : undefined,
  });
}

/** Rewrites the weights of the morph targets that do not follow their shape keys. */
export function mendMorphTracks(draft: Draft, goals: Goals): void {
  const source = new Evaluator(goals.source);
  for (const { node, shapeKeys: pairs } of goals.meshes) {
    const mesh = draft.model.meshOf(node);
    for (const { action, animation, moments, seconds } of pairs.length > 0 ? goals.clips : []) {
      const tracks = playedWeights(draft, mesh, animation);
      const wanted = moments.map((moment) => {
        const { channels } = source.animate(moment);
        return pairs.map(({ key }) => shapeValue(key, channels));
      });
      const wrong = pairs.flatMap(({ target, key, reach }, pair) => {
        const values = wanted.map((row) => row[pair]);
        const gap = values.reduce(
          (most, value, i) => Math.max(most, Math.abs(value - weightAt(tracks[target], seconds[i]))),
          0,
        );
        if (gap * reach <= draft.settings.bound / 2) return [];
        tracks[target] = linearTrack(seconds, values);
        return { name: key.name, error: gap * reach };
      });
      if (wrong.length === 0) continue;
      writeWeights(draft, mesh, animation, tracks);
      const where = action === undefined ? "" : ` in ${quote(action)}`;
      draft.record({
        kind: "morph_weights",
        message: `Wrote the weights of ${quoteAll(
          wrong.map(({ name }) => name),
          3,
        )} on ${quote(mesh.data.name)}${where}.`,
        action,
        meshes: [mesh.data.name],
        error_before: Math.max(...wrong.map(({ error }) => error)),
        error_after: 0,
      });
    }
  }
}
