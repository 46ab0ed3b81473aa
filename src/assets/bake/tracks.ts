// Records one motion as tracks.
import type { Floats } from "../../../schemas/values.js";
import { longestAxis } from "../../core/math/axes.js";
import { IDENTITY } from "../../core/math/matrix.js";
import { slotOf } from "../../core/model/channels.js";
import { reserveMemory } from "../../core/model/memory.js";
import type { Track } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { shapeValue } from "../../runtime/skin/shape-keys.js";
import { ChannelRecorder } from "./channel-recorder.js";
import type { Fitter } from "./fit.js";
import type { LayoutNode } from "./layout-node.js";
import { roundTimes } from "./rounding.js";
import { type BakedClip, type BakedScene, type BakedTrack, type Channel, restValue, TRANSFORM_PATHS } from "./scene.js";
import type { ClipPlan } from "./settings.js";

const CHANNEL_NAMES = { location: "location", rotation: "rotation_quaternion", scale: "scale" } as const;

/** A change of this fraction is rounding, in the rig's own float32 numbers. */
const NOISE = 2e-6;

/** Keys are held by the scene, by the rig that plays it, by the file and by the reply. */
const COPIES_OF_KEYS = 4;
/** The objects that describe one track, in all of those. */
const BYTES_A_TRACK = 3000;

type Shift = (seconds: Floats) => Float32Array;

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

/** Bakes a rig's motions onto the nodes and meshes of its scene. */
export class TrackBaker {
  readonly #rig: Rig;
  /** The values of each mesh's morph targets at the current frame. */
  readonly #morphWeights: Float64Array[];
  #bytesNeeded = 0;
  #bytesReserved = 0;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly fitter: Fitter,
    private readonly layout: readonly LayoutNode[],
    private readonly scene: Pick<BakedScene, "nodes" | "meshes">,
    private readonly size: number,
  ) {
    this.#rig = evaluator.rig;
    this.#morphWeights = scene.meshes.map(({ targets }) => new Float64Array(targets.length));
  }

  bake(plan: ClipPlan, onFrame: () => void): BakedClip {
    const { fps } = this.#rig;
    const seconds = roundTimes(plan.moments.map(({ frame = 0 }) => (frame + plan.shift) / fps));
    const shifted: Shift = (times) => roundTimes(new Float64Array(times).map((time) => time + plan.shift / fps));
    const given = plan.keepsKeys && plan.motion.kind === "clip" ? plan.motion.tracks : undefined;
    const bySlot = given && new Map(given.map((track) => [track.slot, track]));
    const carried: BakedTrack[] = [];
    const recorders: ChannelRecorder[] = [];
    const allocate = (length: number): Float32Array => this.#allocate(length);
    const record = (channel: Channel, current: Float64Array): void => {
      const rest = restValue(this.scene, channel);
      recorders.push(new ChannelRecorder(channel, current, rest, this.#noiseOf(channel, rest), seconds, allocate));
    };

    for (const [target, { follows }] of this.layout.entries()) {
      for (const path of TRANSFORM_PATHS) {
        const track = bySlot?.get(slotOf(follows, CHANNEL_NAMES[path]));
        if (!bySlot || !this.fitter.isAsAuthored[target]) record({ path, target }, this.fitter.locals[target][path]);
        else if (track) {
          carried.push({ ...track, path, target, seconds: shifted(track.seconds), values: carriedValues(track) });
        }
      }
    }
    for (const [target, current] of this.#morphWeights.entries()) {
      if (current.length === 0) continue;
      const track = bySlot && this.#carriedWeights(target, bySlot, shifted);
      if (track) carried.push(track);
      else record({ path: "weights", target }, current);
    }

    this.fitter.restart();
    for (const [key, moment] of plan.moments.entries()) {
      if (recorders.length > 0) {
        this.evaluator.evaluate(moment);
        this.fitter.fit(this.evaluator);
        this.#readMorphWeights();
      }
      for (const recorder of recorders) recorder.record(key);
      onFrame();
    }
    const recorded = recorders.flatMap((recorder) => recorder.track() ?? []);
    return { name: plan.motion.name, seconds, tracks: [...carried, ...recorded] };
  }

  /** A mesh's shape keys as one track, if the clip keys them all at the same times, as glTF does. */
  #carriedWeights(target: number, bySlot: ReadonlyMap<number, Track>, shifted: Shift): BakedTrack | undefined {
    const keys = this.#rig.meshes[target].shapeKeys.slice(1);
    const tracks = keys.flatMap(({ slot, muted, min, max }) =>
      muted || max - min < Infinity ? [] : (bySlot.get(slot) ?? []),
    );
    if (tracks.length === 0 || tracks.length < keys.length) return undefined;
    const [{ seconds, interpolation, values: first }] = tracks;
    const isInStep = (track: Track): boolean =>
      track.interpolation === interpolation &&
      track.seconds.length === seconds.length &&
      track.seconds.every((time, key) => time === seconds[key]);
    if (!tracks.every(isInStep)) return undefined;
    const size = tracks.length;
    const values = new Float32Array(size * first.length).map((_, i) => tracks[i % size].values[Math.floor(i / size)]);
    return { path: "weights", target, size, seconds: shifted(seconds), values, interpolation };
  }

  #readMorphWeights(): void {
    const { channels } = this.evaluator.state;
    this.#morphWeights.forEach((weights, mesh) => {
      const { shapeKeys } = this.#rig.meshes[mesh];
      for (let i = 0; i < weights.length; i++) weights[i] = shapeValue(shapeKeys[i + 1], channels);
    });
  }

  /** The change in a channel's numbers that is only rounding. */
  #noiseOf({ path, target }: Channel, rest: Float64Array): number {
    if (path === "weights") return NOISE;
    if (path === "rotation") return NOISE / 4;
    if (path === "scale") return NOISE * Math.min(Math.abs(rest[0]), Math.abs(rest[1]), Math.abs(rest[2]));
    const parentToWorld = this.layout[this.layout[target].parent]?.restToWorld ?? IDENTITY;
    return (NOISE * this.size) / 2 / (longestAxis(parentToWorld) || Infinity);
  }

  /** Which channels move is known only once they do, so memory is reserved as the tracks appear. */
  #allocate(length: number): Float32Array {
    this.#bytesNeeded += COPIES_OF_KEYS * Float32Array.BYTES_PER_ELEMENT * length + BYTES_A_TRACK;
    if (this.#bytesNeeded > this.#bytesReserved) {
      this.#bytesReserved = 1.1 * this.#bytesNeeded;
      reserveMemory("Baking", this.#bytesReserved);
    }
    return new Float32Array(length);
  }
}
