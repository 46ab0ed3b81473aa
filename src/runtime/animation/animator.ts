import type { Mat4 } from "../../core/math/matrix.js";
import { channelsToBasis } from "../../core/model/basis.js";
import { type BaseChannels, nodeOfSlot } from "../../core/model/channels.js";
import type { FrameState } from "../../core/model/frame.js";
import { momentKey } from "../../core/model/moment.js";
import type { Action, Moment, Motion } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { type CurveSet, curveSetOf } from "./curve-set.js";
import { Mixer } from "./mixer.js";
import { type Holder, holderOf, keyOf, settingValue } from "./settings.js";
import { sampleTrack } from "./track.js";

const NO_PINS: ReadonlyMap<number, Mat4> = new Map();

/** Fills a frame state from actions and clips. While the motion stays the same, only what it keys is written. */
export class Animator {
  #motion: Motion | undefined;
  #baseChannels: BaseChannels;
  #holders: Holder[] = [];
  #curves: CurveSet | undefined;
  #mixer: Mixer | undefined;

  constructor(
    private readonly rig: Rig,
    private readonly state: FrameState,
  ) {
    this.#baseChannels = rig.baseChannels;
  }

  play(moment: Moment): void {
    const { rig, state } = this;
    if (moment.motion !== this.#motion) this.#start(moment.motion);
    const standIns = rig.standIns.size > 0 ? rig.standIns.get(momentKey(moment)) : undefined;
    state.pins = state.parentRelative ? NO_PINS : (standIns ?? rig.skeleton.pins);
    if (!moment.motion) return;

    const { motion, frame } = moment;
    if (this.#mixer) this.#mixer.mix(frame);
    else if (motion.kind === "action") this.#playAction(motion, frame);
    else for (const track of motion.tracks) sampleTrack(state.channels, track, frame / rig.fps);
    for (let i = 0; i < motion.nodes.length; i++) {
      const node = motion.nodes[i];
      channelsToBasis(state.bases.at[node], state.channels, node, this.#baseChannels.rotationModes[node]);
    }
  }

  #playAction({ slots, settings }: Action, frame: number): void {
    const { channels } = this.state;
    this.#curves?.sample(channels, slots, frame);
    for (let i = 0; i < settings.length; i++) this.#holders[i][keyOf(settings[i])] = settingValue(settings[i], frame);
  }

  #writeUnkeyed(values: ReadonlyMap<number, number>): void {
    const { channels, bases } = this.state;
    const { rotationModes } = this.#baseChannels;
    for (const [slot, value] of values) channels[slot] = value;
    for (const node of new Set(Array.from(values.keys(), nodeOfSlot))) {
      if (node < rotationModes.length) channelsToBasis(bases.at[node], channels, node, rotationModes[node]);
    }
  }

  #start(motion: Motion | undefined): void {
    const { rig, state } = this;
    this.#motion = motion;
    state.parentRelative = motion?.kind === "clip";
    this.#baseChannels = state.parentRelative ? rig.clipBaseChannels : rig.baseChannels;
    state.channels.set(this.#baseChannels.channels);
    state.bases.data.set(this.#baseChannels.bases.data);
    if (motion?.unkeyed) this.#writeUnkeyed(motion.unkeyed);
    for (const [node, basis] of motion?.bases ?? []) state.bases.at[node].set(basis);

    // The rig is shared, so a bone whose settings are keyed is copied first.
    const settings = motion?.kind === "action" ? motion.settings : [];
    const bones = [...rig.skeleton.bones];
    for (const bone of new Set(settings.map((setting) => setting.bone))) bones[bone] = structuredClone(bones[bone]);
    this.#holders = settings.map((setting) => holderOf(bones[setting.bone], setting));
    state.bones = bones;
    this.#curves = motion?.kind === "action" && !motion.blend ? curveSetOf(motion, rig.document) : undefined;
    this.#mixer = motion?.blend && new Mixer(rig, state, motion, motion.blend, (side) => new Animator(rig, side));
  }
}
