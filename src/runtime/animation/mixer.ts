import { blendTowards, createTransform } from "../../core/math/transform.js";
import { channelsToTransform, transformToChannels } from "../../core/model/basis.js";
import { CHANNELS_A_NODE } from "../../core/model/channels.js";
import { createFrameState, type FrameState } from "../../core/model/frame.js";
import type { Blend, Moment, Motion, SettingCurve } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { holderOf, keyOf, settingOf } from "./settings.js";

interface Player {
  play(moment: Moment): void;
}

const [ofFirst, ofSecond] = [createTransform(), createTransform()];

const mixed = (first: number, second: number, share: number): number => first + share * (second - first);

export class Mixer {
  readonly #first: FrameState;
  readonly #second: FrameState;
  readonly #players: readonly [Player, Player];

  constructor(
    private readonly rig: Rig,
    private readonly out: FrameState,
    private readonly motion: Motion,
    private readonly blend: Blend,
    playerFor: (state: FrameState) => Player,
  ) {
    this.#first = createFrameState(rig);
    this.#second = createFrameState(rig);
    this.#players = [playerFor(this.#first), playerFor(this.#second)];
  }

  /** Writes every channel and setting that either motion keys. */
  mix(frame: number): void {
    const { out, motion } = this;
    const { first, second, offset, shares, shapeKeyShare, fade } = this.blend;
    this.#players[0].play({ motion: first, frame });
    this.#players[1].play({ motion: second, frame: frame + offset });
    const faded = !fade || frame >= fade[1] ? 1 : Math.max(0, (frame - fade[0]) / (fade[1] - fade[0]));

    for (const node of motion.nodes) this.#mixNode(node, faded * shares[node]);
    for (let slot = shares.length * CHANNELS_A_NODE; slot < out.channels.length; slot++) {
      out.channels[slot] = mixed(this.#first.channels[slot], this.#second.channels[slot], faded * shapeKeyShare);
    }
    if (motion.kind !== "action") return;
    for (const setting of motion.settings) this.#mixSetting(setting, faded * shares[setting.bone]);
  }

  #mixNode(node: number, share: number): void {
    const mode = (this.out.parentRelative ? this.rig.clipBaseChannels : this.rig.baseChannels).rotationModes[node];
    channelsToTransform(ofFirst, this.#first.channels, node, mode);
    channelsToTransform(ofSecond, this.#second.channels, node, mode);
    transformToChannels(this.out.channels, node, mode, blendTowards(ofFirst, ofSecond, share));
  }

  /** A flag or a count is that of the motion with the larger share. */
  #mixSetting(setting: SettingCurve, share: number): void {
    const first = settingOf(this.#first.bones[setting.bone], setting);
    const second = settingOf(this.#second.bones[setting.bone], setting);
    const value =
      setting.kind === "number" ? mixed(Number(first), Number(second), share) : share < 0.5 ? first : second;
    holderOf(this.out.bones[setting.bone], setting)[keyOf(setting)] = value;
  }
}
