// Keyed values that live in a bone's entry, such as a constraint's influence.
import type { Bone } from "../../../schemas/bone.js";
import type { SettingCurve } from "../../core/model/motion.js";
import { sampleCurve } from "./curve.js";

export type Holder = Record<string | number, unknown>;

export const keyOf = ({ path }: SettingCurve): string | number => path[path.length - 1];

/** The only optional arrays that can be keyed are a B-Bone's scales, which default to ones. */
const UNSET_ELEMENT = 1;

/** A setting's value in a bone's entry, or Blender's default if it was left out. */
export function settingOf(bone: Bone, setting: SettingCurve): unknown {
  let value: unknown = bone;
  for (const step of setting.path) value = (value as Holder | undefined)?.[step];
  if (value !== undefined) return value;
  const key = keyOf(setting);
  if (typeof key === "number") return UNSET_ELEMENT;
  if (key.startsWith("ik_min") || key.startsWith("ik_max")) return key.startsWith("ik_min") ? -Math.PI : Math.PI;
  return setting.kind === "boolean" ? false : 0;
}

/** The object that holds a keyed setting, made if the document left it out. */
export function holderOf(bone: Bone, { path }: SettingCurve): Holder {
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

export function settingValue({ kind, min, max, curve }: SettingCurve, frame: number): number | boolean {
  const value = sampleCurve(curve, frame);
  // Blender turns a flag on only once its curve reaches 1.
  if (kind === "boolean") return value > 1 - 1e-7;
  return Math.min(max, Math.max(min, kind === "integer" ? Math.trunc(value) : value));
}
