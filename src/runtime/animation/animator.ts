import type { Bone } from "../../../schemas/bone.js";
import type { Mat4 } from "../../core/math/matrix.js";
import { blendTowards, createTransform } from "../../core/math/transform.js";
import { channelsToBasis, channelsToTransform, transformToChannels } from "../../core/model/basis.js";
import { type BaseChannels, CHANNELS_A_NODE, nodeOfSlot } from "../../core/model/channels.js";
import { createFrameState, type FrameState } from "../../core/model/frame.js";
import { momentKey } from "../../core/model/moment.js";
import type { Action, Blend, Moment, Motion, SettingCurve } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { sampleCurve } from "./curve.js";
import { type CurveSet, curveSetOf } from "./curve-set.js";
import { sampleTrack } from "./track.js";

/** Holds keyed values that live in a bone's entry, such as a constraint's influence. */
type Holder = Record<string | number, unknown>;

const keyOf = ({ path }: SettingCurve): string | number => path[path.length - 1];

/** The only optional arrays that can be keyed are a B-Bone's scales, which default to ones. */
const UNSET_ELEMENT = 1;

/** A setting's value in a bone's entry, or Blender's default if it was left out. */
function settingOf(bone: Bone, setting: SettingCurve): unknown {
  let value: unknown = bone;
  for (const step of setting.path) value = (value as Holder | undefined)?.[step];
  if (value !== undefined) return value;
  const key = keyOf(setting);
  if (typeof key === "number") return UNSET_ELEMENT;
  if (key.startsWith("ik_min") || key.startsWith("ik_max")) return key.startsWith("ik_min") ? -Math.PI : Math.PI;
  return setting.kind === "boolean" ? false : 0;
}

/** The object that holds a keyed setting, made if the document left it out. */
function holderOf(bone: Bone, { path }: SettingCurve): Holder {
  let holder = bone as Holder;
  for (let depth = 0; depth < path.length - 1; depth++) {
    holder[path[depth]] ??= typeof path[depth + 1] === "number" ? Array(3).fill(UNSET_ELEMENT) : {};
    holder = holder[path[depth]] as Holder;
  }
  // A constraint's `mute` and `enabled` are one switch, so the one that is keyed overrides the other.
  if (path.at(-1) === "enabled") holder.mute = false;
  else if (path.at(-1) === "mute") holder.enabled = true;
  return holder;
}

function settingValue({ kind, min, max, curve }: SettingCurve, frame: number): number | boolean {
  const value = sampleCurve(curve, frame);
  // Blender turns a flag on only once its curve reaches 1.
  if (kind === "boolean") return value > 1 - 1e-7;
  return Math.min(max, Math.max(min, kind === "integer" ? Math.trunc(value) : value));
}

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
    this.#mixer = motion?.blend && new Mixer(rig, state, motion, motion.blend);
  }
}

const [ofFirst, ofSecond] = [createTransform(), createTransform()];

const mixed = (first: number, second: number, share: number): number => first + share * (second - first);

/** Plays both motions of a blend, each into a state of its own, and mixes them. */
class Mixer {
  readonly #first: FrameState;
  readonly #second: FrameState;
  readonly #players: readonly [Animator, Animator];

  constructor(
    private readonly rig: Rig,
    private readonly out: FrameState,
    private readonly motion: Motion,
    private readonly blend: Blend,
  ) {
    this.#first = createFrameState(rig);
    this.#second = createFrameState(rig);
    this.#players = [new Animator(rig, this.#first), new Animator(rig, this.#second)];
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
