// What the detectors of the layer of keys know of one clip.
import type { Mat4 } from "../../../core/math/matrix.js";
import { CHANNELS, CHANNELS_A_NODE, nodeOfSlot } from "../../../core/model/channels.js";
import type { Moment, Motion, Track } from "../../../core/model/motion.js";
import type { Difference } from "../../difference/difference.js";
import { type ClipFrame, compareKeys, type Keyable, type KeySeries } from "../../difference/keys.js";
import type { PairedClip } from "../../pairing/clips/clip-frames.js";
import type { Blame, Fault } from "../fault.js";
import { leastOf } from "../mismatch.js";

export type ChannelKind = "translation" | "rotation" | "scale" | "weight";

/** Key times are float32, so frames that are this near are the same. */
export const SAME_FRAME = 1 / 256;

export function kindOfSlot(slot: number): ChannelKind {
  const offset = slot % CHANNELS_A_NODE;
  return offset < CHANNELS.location.size ? "translation" : offset >= CHANNELS.scale.offset ? "scale" : "rotation";
}

/** `value + to − from`, entry by entry. Unlike a product, it also serves for a matrix without an inverse. */
export const shifted = (value: Mat4, from: Mat4, to: Mat4): Mat4 => value.map((entry, i) => entry + to[i] - from[i]);

/** A fault in a keyable's values through one clip. */
export interface KeyFault {
  readonly fault: Fault;
  readonly blamed: Blame;
  /** The index of the frame at which it is largest. */
  readonly worst: number;
  /** From the value without the fault to the one with it. It does not change `value`. */
  make(value: Mat4, at: number, series: KeySeries): Mat4;
}

/** A series that differs, with the faults that lead from its wanted values towards the found ones. */
export class Suspect {
  readonly faults: KeyFault[] = [];

  constructor(readonly series: KeySeries) {}

  /** A value, by default the wanted one, with the faults so far. */
  expected(at: number, from = this.series.wanted(at)): Mat4 {
    return this.faults.reduce((value, { make }) => make(value, at, this.series), from);
  }

  /** What the faults so far leave of the difference. */
  errorAt(at: number): number {
    return this.series.distance(at, this.expected(at), this.series.found(at));
  }

  add(fault: Fault, make: KeyFault["make"]): void {
    const { series } = this;
    let [error, worst] = [0, 0];
    for (const at of series.units.keys()) {
      const before = this.expected(at);
      const distance = series.distance(at, before, make(before, at, series));
      if (distance > error) [error, worst] = [distance, at];
    }
    this.faults.push({ fault, blamed: { ...series.keyable, error }, worst, make });
  }
}

export class ExaminedClip {
  readonly paired: PairedClip | undefined;
  readonly motion: Motion | undefined;
  readonly frames: readonly ClipFrame[];
  /** The source's frame at each index. */
  readonly times: Float64Array;
  /** One for each keyable, and those that differ. */
  readonly all: readonly Suspect[];
  readonly suspects: readonly Suspect[];
  /** Whether some track has a key on every frame, as it has when the exporter sampled the action. */
  readonly isSampled: boolean;
  readonly #tracks: ReadonlyMap<string, Track>;

  /** The clip that plays this moment of the source. Without one, the one frame is the file's default pose. */
  constructor(
    readonly difference: Difference,
    moment: Moment,
  ) {
    const paired = difference.clipAt(moment);
    const frames = paired ? difference.framesOf(paired) : [difference.frameAt(moment)];
    const { tree, source, keyables, pairing } = difference;
    const tracks = paired?.clip.kind === "clip" ? paired.clip.tracks : [];
    const keyOf = ({ size, slot }: Track): string =>
      size === 1 ? `${slot}` : `${nodeOfSlot(slot)} ${kindOfSlot(slot)}`;
    [this.paired, this.motion, this.frames] = [paired, paired?.motion, frames];
    this.times = Float64Array.from(frames, (frame) => frame.source.frame ?? 0);
    this.all = compareKeys(tree, source, keyables, frames).map((series) => new Suspect(series));
    this.suspects = this.all.filter(({ series }) => series.error > leastOf(pairing.tolerances));
    this.#tracks = new Map(tracks.map((track) => [keyOf(track), track]));
    const length = Math.floor((this.motion?.lastFrame ?? 0) - (this.motion?.firstFrame ?? 0));
    this.isSampled = tracks.some(({ seconds }) => seconds.length > length);
  }

  trackOf({ node, shapeKey }: Keyable, kind: ChannelKind): Track | undefined {
    return this.#tracks.get(shapeKey ? `${shapeKey.target.slot}` : `${node} ${kind}`);
  }

  /** The source's frames at which a track has keys. */
  keysOf({ seconds }: Track): Float64Array {
    const { difference, paired } = this;
    const { rate, offset } = difference.retimingOf(paired as PairedClip) ?? (paired as PairedClip);
    return Float64Array.from(seconds, (time) => {
      const frame = (time * difference.pairing.exported.rig.fps - offset) / rate;
      return Math.abs(frame - Math.round(frame)) < SAME_FRAME ? Math.round(frame) : frame;
    });
  }
}
