// What the detectors of the layer of keys know of one clip.
import { CHANNELS, CHANNELS_A_NODE, nodeOfSlot } from "../../../core/model/channels.js";
import type { Motion, Track } from "../../../core/model/motion.js";
import type { Difference } from "../../difference/difference.js";
import { type ClipFrame, compareKeys, type Keyable } from "../../difference/keys.js";
import type { PairedClip } from "../../pairing/clips/clip-frames.js";
import type { Channel } from "./channel.js";
import { leastOf, Suspect } from "./fault.js";

/** Key times are float32, so frames that are this near are the same. */
export const SAME_FRAME = 1 / 256;

export function kindOfSlot(slot: number): Channel["kind"] {
  const offset = slot % CHANNELS_A_NODE;
  return offset < CHANNELS.location.size ? "translation" : offset >= CHANNELS.scale.offset ? "scale" : "rotation";
}

export class ExaminedClip {
  /** The source's frame at each index. */
  readonly times: Float64Array;
  /** One for each keyable. */
  readonly all: readonly Suspect[];
  /** Those that differ. */
  readonly suspects: readonly Suspect[];
  readonly motion: Motion | undefined;
  readonly #tracks = new Map<string, Track>();

  /** Without a clip, the one frame is the file's default pose. */
  constructor(
    readonly difference: Difference,
    readonly paired: PairedClip | undefined,
    readonly frames: readonly ClipFrame[],
  ) {
    const { tree, source, keyables, pairing } = difference;
    this.motion = paired?.motion;
    this.times = Float64Array.from(frames, (frame) => frame.source.frame ?? 0);
    this.all = compareKeys(tree, source, keyables, frames).map((series) => new Suspect(series));
    this.suspects = this.all.filter(({ series }) => series.error > leastOf(pairing.tolerances));
    for (const track of paired?.clip.kind === "clip" ? paired.clip.tracks : [])
      this.#tracks.set(
        track.size === 1 ? `${track.slot}` : `${nodeOfSlot(track.slot)} ${kindOfSlot(track.slot)}`,
        track,
      );
  }

  trackOf({ node, shapeKey }: Keyable, kind: Channel["kind"]): Track | undefined {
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

  /** Whether some track has a key on every frame, as it has when the exporter sampled the action. */
  get isSampled(): boolean {
    const frames = Math.floor((this.motion?.lastFrame ?? 0) - (this.motion?.firstFrame ?? 0));
    return [...this.#tracks.values()].some(({ seconds }) => seconds.length > frames);
  }
}
