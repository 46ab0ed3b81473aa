import { longestAxis } from "../../core/math/axes.js";
import { IDENTITY } from "../../core/math/matrix.js";
import { slotOf } from "../../core/model/channels.js";
import { reserveMemory } from "../../core/model/memory.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Track } from "../../core/model/motion.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { shapeValue } from "../../runtime/skin/shape-keys.js";
import type { Fitter } from "./fit.js";
import { roundTimes } from "./rounding.js";
import {
  type BakedClip,
  type BakedScene,
  type BakedTrack,
  type KeyedProperty,
  restValue,
  TRANSFORM_PATHS,
} from "./scene.js";
import type { ClipPlan } from "./settings.js";

const CHANNEL_NAMES = { location: "location", rotation: "rotation_quaternion", scale: "scale" } as const;

/** A change of this fraction is rounding, in the rig's own float32 numbers. */
const NOISE = 2e-6;

/** Keys are held by the scene, by the rig that plays it, by the file and by the reply. */
const COPIES_OF_KEYS = 4;
/** The objects that describe one track, in all of those. */
const BYTES_A_TRACK = 3000;

/** Stays on one side of the sphere, since some players take the long way between `q` and a neighbour of `−q`. */
function makeContinuous(values: Float32Array): void {
  for (let at = 4; at < values.length; at += 4) {
    let cosine = 0;
    for (let i = at; i < at + 4; i++) cosine += values[i] * values[i - 4];
    if (cosine < 0) for (let i = at; i < at + 4; i++) values[i] = -values[i];
  }
}

function carriedValues({ size, values, interpolation }: Track): Float32Array {
  const carried = new Float32Array(values);
  if (size !== 4) return carried;
  const isSpline = interpolation === "CUBICSPLINE";
  for (let at = 0; at < values.length; at += 4) {
    const length = isSpline ? 1 : Math.hypot(values[at], values[at + 1], values[at + 2], values[at + 3]);
    for (let i = 0; i < 4; i++) carried[at + i] = values[at + ((i + 1) % 4)] / length;
  }
  if (!isSpline) makeContinuous(carried);
  return carried;
}

/** A mesh's shape keys as one track, if the clip keys them all at the same times, as glTF does. */
function carriedWeights({ shapeKeys }: Mesh, bySlot: ReadonlyMap<number, Track>): Track | undefined {
  const keys = shapeKeys.slice(1);
  const tracks = keys.flatMap(({ slot, muted, min, max }) =>
    muted || max - min < Infinity ? [] : (bySlot.get(slot) ?? []),
  );
  if (tracks.length === 0 || tracks.length < keys.length) return undefined;
  const [first] = tracks;
  const isInStep = ({ interpolation, seconds }: Track): boolean =>
    interpolation === first.interpolation &&
    seconds.length === first.seconds.length &&
    seconds.every((time, key) => time === first.seconds[key]);
  if (!tracks.every(isInStep)) return undefined;
  const size = tracks.length;
  const values = new Float32Array(size * first.values.length).map(
    (_, i) => tracks[i % size].values[Math.floor(i / size)],
  );
  return { ...first, size, values };
}

/** One channel on each frame of a clip. Most channels never move, so it gets `values` only once it does. */
interface Recording extends KeyedProperty {
  /** The caller keeps this up to date. */
  readonly current: Float64Array;
  readonly rest: Float64Array;
  /** A change within this is no movement. */
  readonly noise: number;
  /** The value that the channel held until it moved. */
  constant: Float64Array;
  values?: Float32Array;
}

function hasMoved({ current, constant, noise }: Recording): boolean {
  for (let i = 0; i < current.length; i++) if (!(Math.abs(current[i] - constant[i]) <= noise)) return true;
  return false;
}

/** A channel that stayed at rest has no track, and a constant one has one key. */
function trackOf({ path, target, rest, constant, values }: Recording, seconds: Float32Array): BakedTrack[] {
  if (!values && constant === rest) return [];
  const keys = values ? { seconds, values } : { seconds: seconds.subarray(0, 1), values: new Float32Array(constant) };
  return [{ path, target, size: rest.length, ...keys, interpolation: "LINEAR" }];
}

/** Gives the function that bakes one of a rig's motions onto the nodes and meshes of its scene. */
export function clipBaker(
  evaluator: Evaluator,
  fitter: Fitter,
  scene: Pick<BakedScene, "nodes" | "meshes">,
  rigSize: number,
) {
  const [{ fps, meshes }, { layout }] = [evaluator.rig, fitter];
  const morphWeights = scene.meshes.map(({ targets }) => new Float64Array(targets.length));
  const noiseOf = ({ path, target }: KeyedProperty, rest: Float64Array): number => {
    if (path === "weights") return NOISE;
    if (path === "rotation") return NOISE / 4;
    if (path === "scale") return NOISE * Math.min(Math.abs(rest[0]), Math.abs(rest[1]), Math.abs(rest[2]));
    return (NOISE * rigSize) / 2 / (longestAxis(layout[layout[target].parent]?.restToWorld ?? IDENTITY) || Infinity);
  };
  let [needed, reserved] = [0, 0];
  const record = (recording: Recording, key: number, keyCount: number): void => {
    const { current, constant } = recording;
    const size = current.length;
    if (!recording.values) {
      if (!hasMoved(recording)) return;
      if (key === 0) {
        recording.constant = current.slice();
        return;
      }
      // Which channels move is known only once they do, so memory is reserved as the tracks appear.
      needed += COPIES_OF_KEYS * Float32Array.BYTES_PER_ELEMENT * size * keyCount + BYTES_A_TRACK;
      if (needed > reserved) {
        reserved = 1.1 * needed;
        reserveMemory("Baking", reserved);
      }
      recording.values = new Float32Array(size * keyCount);
      for (let i = 0; i < size * key; i++) recording.values[i] = constant[i % size];
    }
    for (let i = 0; i < size; i++) recording.values[size * key + i] = current[i];
  };

  return ({ motion, moments, shift, keepsKeys }: ClipPlan, onFrame: () => void): BakedClip => {
    const seconds = roundTimes(moments.map(({ frame = 0 }) => (frame + shift) / fps));
    const bySlot =
      keepsKeys && motion.kind === "clip" ? new Map(motion.tracks.map((track) => [track.slot, track])) : undefined;
    const carried: BakedTrack[] = [];
    const recordings: Recording[] = [];
    const carry = (channel: KeyedProperty, track: Track, values: Float32Array): void => {
      const times = roundTimes(new Float64Array(track.seconds).map((time) => time + shift / fps));
      carried.push({ ...track, ...channel, seconds: times, values });
    };
    const follow = (channel: KeyedProperty, current: Float64Array): void => {
      const rest = restValue(scene, channel);
      const [{ path, target }, noise] = [channel, noiseOf(channel, rest)];
      // A literal without a spread gives all recordings one shape, which the loop over frames is faster for.
      recordings.push({ path, target, current, rest, noise, constant: rest, values: undefined });
    };
    for (const [target, { follows }] of layout.entries()) {
      for (const path of TRANSFORM_PATHS) {
        const track = bySlot?.get(slotOf(follows, CHANNEL_NAMES[path]));
        if (!bySlot || !fitter.isAsAuthored[target]) follow({ path, target }, fitter.locals[target][path]);
        else if (track) carry({ path, target }, track, carriedValues(track));
      }
    }
    for (const [target, current] of morphWeights.entries()) {
      const track = bySlot && current.length > 0 && carriedWeights(meshes[target], bySlot);
      if (track) carry({ path: "weights", target }, track, track.values as Float32Array);
      else if (current.length > 0) follow({ path: "weights", target }, current);
    }

    fitter.restart();
    for (const [key, moment] of moments.entries()) {
      if (recordings.length > 0) fitter.fit(evaluator, moment);
      for (const [mesh, weights] of morphWeights.entries()) {
        for (let i = 0; i < weights.length; i++)
          weights[i] = shapeValue(meshes[mesh].shapeKeys[i + 1], evaluator.state.channels);
      }
      for (const recording of recordings) record(recording, key, moments.length);
      onFrame();
    }
    return {
      name: motion.name,
      seconds,
      tracks: [...carried, ...recordings.flatMap((each) => trackOf(each, seconds))],
    };
  };
}
