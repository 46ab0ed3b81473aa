// Divides one clip's difference in the layers of time, placement, rest and keys into faults.
import { counted, figure } from "../../../core/issues/wording.js";
import type { Keyable } from "../../difference/keys.js";
import { type Fault, fault } from "../fault.js";
import { leastOf } from "../mismatch.js";
import { channelsOf } from "./channel.js";
import { nameChannel } from "./channels.js";
import type { ExaminedClip, KeyFault, Suspect } from "./clip.js";
import { nameOtherMotions } from "./other-motions.js";
import type { ConstantFault } from "./placement.js";
import { nameShear } from "./shear.js";

export function nameTiming({ difference, paired }: ExaminedClip): Fault | undefined {
  const retiming = paired && difference.retimingOf(paired);
  if (!retiming) return undefined;
  const { fps } = difference.pairing.source.rig;
  const speed = Number((paired.rate / retiming.rate).toPrecision(5));
  if (speed !== 1) {
    const [shown, own] = [fps * speed, fps].map((rate) => Number(rate.toFixed(2)));
    const how = `runs at ${figure(speed)} times its speed, as if played at ${shown} frames a second and not ${own}`;
    return fault("FRAME_RATE", (at) => `The clip of ${at.actions} ${how}.`, { details: { fps: shown, speed } });
  }
  const frames = Number(((paired.offset - retiming.offset) / paired.rate).toFixed(2));
  const time_offset = Number((retiming.offset / paired.rate / fps).toPrecision(7));
  const how = `runs ${counted(Math.abs(frames), "frame")} ${frames > 0 ? "early" : "late"}, as with a time_offset of ${time_offset}`;
  return fault("FRAME_OFFSET", (at) => `The clip of ${at.actions} ${how}.`, { details: { frames, time_offset } });
}

/** Leaves each suspect of the clip with the faults that account for its difference. */
export function nameKeys(clip: ExaminedClip, constant: ReadonlyMap<Keyable, readonly ConstantFault[]>): void {
  const { difference, suspects } = clip;
  const { tolerances, files } = difference.pairing;
  for (const suspect of suspects) {
    for (const [named, make] of constant.get(suspect.series.keyable) ?? []) suspect.add(named, make);
    nameShear(difference, suspect);
  }
  const channels = new Map(suspects.map((suspect) => [suspect, channelsOf(suspect, leastOf(tolerances))]));
  const all = [...channels.values()].flat();
  const faultsOf = (suspect: Suspect, others = all): KeyFault[] =>
    (channels.get(suspect) ?? []).map((channel) => channel.blame(nameChannel(clip, channel, others)));
  const named = new Map(suspects.map((suspect) => [suspect, faultsOf(suspect)]));

  // Playing other motions is the costly step, and thinning is the commonest fault, so that one is not questioned.
  const isSure = ({ fault: { code }, blamed }: KeyFault): boolean =>
    blamed.error <= tolerances.tolerance ||
    (code === "KEYS_THINNED" && (clip.isSampled || files.format.name === "fbx"));
  const open = suspects.filter((suspect) => !named.get(suspect)?.every(isSure));
  for (const suspect of open.length > 0 ? nameOtherMotions(clip, open) : []) {
    channels.set(suspect, channelsOf(suspect, leastOf(tolerances)));
    named.set(suspect, faultsOf(suspect, [...channels.values()].flat()));
  }
  for (const [suspect, faults] of named) suspect.faults.push(...faults);
}
