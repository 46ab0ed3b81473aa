// Actions without a clip, and clips that are longer, shorter or elsewhere in time than their actions.

import type { IssueList } from "../../../core/issues/issue-list.js";
import { lengthText, type Unit } from "../../../core/issues/lengths.js";
import { figure, quote } from "../../../core/issues/wording.js";
import type { Motion } from "../../../core/model/motion.js";
import type { PairedClip } from "../../pairing/clips/clip-frames.js";
import type { Pairing } from "../../pairing/pairing.js";

/** Beside a clip of the whole action, a shorter one is an extra, as for an NLA strip that was trimmed. */
function reportShorter(paired: PairedClip, { clips: all, tolerances: { unit } }: Pairing, issues: IssueList): void {
  const { motion, clip, rate, offset, lost } = paired;
  if (!lost) return;
  const action = motion.name;
  const isExtra = all.some((other) => other.motion.name === action && !other.lost);
  const [start, end] = [clip.firstFrame, clip.lastFrame].map((frame) => Number(((frame - offset) / rate).toFixed(2)));
  const advice = isExtra
    ? "Another clip has all of it."
    : "Check the scene's frame range, and whether the exporter is limited to it.";
  const message = `${quote(action)} runs from frame ${motion.firstFrame} to ${motion.lastFrame}, but the clip ${quote(clip.name)} only from ${start} to ${end}. At frame ${lost.worstFrame} that is off by ${lengthText(lost.error, unit)}. ${advice}`;
  const severity = isExtra ? "warning" : "error";
  issues.add("CLIP_SHORTER", message, { severity, action, frame: lost.worstFrame, error: lost.error });
}

function reportShift({ motion: { name: action }, rate, offset }: PairedClip, issues: IssueList): void {
  const frames = Math.abs(offset / rate);
  const message = `The clip has ${quote(action)} ${figure(frames)} ${frames === 1 ? "frame" : "frames"} ${offset < 0 ? "earlier" : "later"} than Blender does.`;
  if (offset !== 0) issues.add("CLIP_SHIFTED", message, { action }, "");
}

function reportLonger({ motion, extra }: PairedClip, unit: Unit, issues: IssueList): void {
  if (!extra) return;
  const action = motion.name;
  const longer =
    extra.first < motion.firstFrame
      ? `${quote(action)} starts at frame ${motion.firstFrame}, but its clip at frame ${extra.first}`
      : `${quote(action)} ends at frame ${motion.lastFrame}, but its clip goes on to frame ${extra.last}`;
  if (extra.error === 0) issues.add("CLIP_LONGER", `${longer}.`, { action, frame: motion.lastFrame });
  else {
    const message = `${longer}, and moves in between. At frame ${extra.worstFrame} it is off by ${lengthText(extra.error, unit)}.`;
    issues.add("CLIP_LONGER", message, { severity: "error", action, frame: extra.worstFrame, error: extra.error });
  }
}

/** An action that is assigned to nothing may fit several armatures. A clip for any of them is enough. */
export function missingActions(pairing: Pairing, all: readonly Pairing[]): Motion[] {
  const exported = new Set(all.flatMap(({ clips }) => clips.flatMap(({ actions }) => actions.map(({ name }) => name))));
  const assigned = new Set(
    pairing.original.document.actions?.flatMap(({ name, owners }) =>
      owners?.every((owner) => !owner.active && !owner.nla_tracks?.length) ? [] : name,
    ),
  );
  return pairing.missing.actions.filter(({ name }) => assigned.has(name) || !exported.has(name));
}

export function reportClips(
  pairing: Pairing,
  missing: readonly Motion[],
  isOffsetGiven: boolean,
  issues: IssueList,
): void {
  const advice = pairing.unpaired.clips.length > 0 ? " If it was renamed and changed, pair it with `names`." : "";
  for (const { name } of missing)
    issues.add("ACTION_MISSING", `The export has no clip for ${quote(name)}.${advice}`, { action: name });
  for (const paired of pairing.clips) {
    reportShorter(paired, pairing, issues);
    if (!isOffsetGiven) reportShift(paired, issues);
    reportLonger(paired, pairing.tolerances.unit, issues);
  }
}
