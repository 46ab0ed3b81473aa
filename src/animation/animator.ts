import type { Bone } from "../../schemas/bone.js";
import type { Mat4 } from "../math/matrix.js";
import { channelsToBasis } from "../model/basis.js";
import type { Stance } from "../model/channels.js";
import type { FrameState } from "../model/frame.js";
import type { Action, Moment, Motion, SettingCurve } from "../model/motion.js";
import { momentKey, type Rig } from "../model/rig.js";
import { sampleCurve } from "./curve.js";
import { sampleTrack } from "./track.js";

type Holder = Record<string | number, unknown>;

const NO_PINS: ReadonlyMap<number, Mat4> = new Map();

/** The object that holds a keyed setting, made if the document left it out. */
function holderOf(bone: Bone, { path }: SettingCurve): Holder {
  let holder = bone as Holder;
  for (let depth = 0; depth < path.length - 1; depth++) {
    // The only optional arrays that can be keyed are a B-Bone's scales, which default to ones.
    holder[path[depth]] ??= typeof path[depth + 1] === "number" ? [1, 1, 1] : {};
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

/** Fills a frame state from actions and clips. While the motion stays the same, only what it keys is written. */
export class Animator {
  #motion: Motion | undefined;
  #stance: Stance;
  #holders: Holder[] = [];

  constructor(
    private readonly rig: Rig,
    private readonly state: FrameState,
  ) {
    this.#stance = rig.stance;
  }

  play(moment: Moment): void {
    const { rig, state } = this;
    if (moment.motion !== this.#motion) this.#start(moment.motion);
    const standIns = rig.standIns.size > 0 ? rig.standIns.get(momentKey(moment)) : undefined;
    state.pins = state.parentRelative ? NO_PINS : (standIns ?? rig.skeleton.pins);
    if (!moment.motion) return;

    const { motion, frame } = moment;
    if (motion.kind === "action") this.#playAction(motion, frame);
    else for (const track of motion.tracks) sampleTrack(state.channels, track, frame / rig.fps);
    for (let i = 0; i < motion.nodes.length; i++) {
      const node = motion.nodes[i];
      channelsToBasis(state.bases.at[node], state.channels, node, this.#stance.rotationModes[node]);
    }
  }

  #playAction({ curves, slots, settings }: Action, frame: number): void {
    const { channels } = this.state;
    for (let i = 0; i < curves.length; i++) channels[slots[i]] = sampleCurve(curves[i], frame);
    for (let i = 0; i < settings.length; i++) {
      const { path } = settings[i];
      this.#holders[i][path[path.length - 1]] = settingValue(settings[i], frame);
    }
  }

  #start(motion: Motion | undefined): void {
    const { rig, state } = this;
    this.#motion = motion;
    state.parentRelative = motion?.kind === "clip";
    this.#stance = state.parentRelative ? rig.clipStance : rig.stance;
    state.channels.set(this.#stance.channels);
    state.bases.data.set(this.#stance.bases.data);

    // The rig is shared, so a bone whose settings are keyed is copied first.
    const settings = motion?.kind === "action" ? motion.settings : [];
    const bones = [...rig.skeleton.bones];
    for (const bone of new Set(settings.map((setting) => setting.bone))) bones[bone] = structuredClone(bones[bone]);
    this.#holders = settings.map((setting) => holderOf(bones[setting.bone], setting));
    state.bones = bones;
  }
}
