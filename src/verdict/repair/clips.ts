// Which poses each animation should play, and when. Clips that are missing are added, and wrong key times are noted.

import type { Code } from "../../core/issues/codes.js";
import type { Issue } from "../../core/issues/issue-list.js";
import { refuse } from "../../core/issues/refusal.js";
import { figure, quote } from "../../core/issues/wording.js";
import type { Moment, Motion } from "../../core/model/motion.js";
import { jumpsOf } from "../../runtime/animation/jumps.js";
import { Difference } from "../difference/difference.js";
import { clipFrameOf, type PairedClip } from "../pairing/clips/clip-frames.js";
import { playedMotion } from "../pairing/clips/fit-clip.js";
import { SourceActions } from "../pairing/clips/source-actions.js";
import type { Pairing } from "../pairing/pairing.js";
import { frameChoice } from "../verify/frames.js";
import type { Draft } from "./draft.js";
import { Animation } from "./gltf/animations.js";

/** The source's poses that an animation should play. */
export interface ClipToMend {
  /** The source's action. The still pose has none. */
  readonly action?: string;
  /** Without one, the one pose is the file's default pose. */
  readonly animation?: Animation;
  readonly moments: readonly Moment[];
  /** The time of each moment in the animation, before its `retiming`. */
  readonly seconds: Float64Array;
}

/** What each step of one armature's repair works on. */
export interface Mending<Clip = ClipToMend> {
  readonly draft: Draft;
  readonly difference: Difference;
  readonly clips: readonly Clip[];
}

/** How long before a held key jumps its old value is keyed again, in frames. */
const HOLD_GAP = 0.01;

const withMidpoints = (frames: readonly number[]): number[] =>
  frames.flatMap((frame, index) => (index === 0 ? frame : [(frames[index - 1] + frame) / 2, frame]));

/** With a frame just before each jump, so that straight keys snap as the action does. */
function withHolds(motion: Motion, frames: readonly number[]): number[] {
  const jumps = (motion.kind === "action" ? motion.curves : []).flatMap(jumpsOf).map(({ frame }) => frame - HOLD_GAP);
  const inside = jumps.filter((frame) => frame > frames[0] && frame < frames[frames.length - 1]);
  return [...new Set([...frames, ...inside])].sort((a, b) => a - b);
}

function clipOf(motion: Motion, animation: Animation, frames: readonly number[], secondsOf: (frame: number) => number) {
  if (frames.some((frame, index) => index > 0 && frame - frames[index - 1] > 1.5)) {
    const message = `The rig has bones that are not evaluated, and its expected poses cover only some frames of ${quote(motion.name)}. Extract it with every frame.`;
    refuse("CANNOT_REPAIR", message, { action: motion.name });
  }
  const moments = frames.map((frame) => ({ motion, frame }));
  return { action: motion.name, animation, moments, seconds: Float64Array.from(frames, secondsOf) };
}

function pairedClip(draft: Draft, difference: Difference, paired: PairedClip, issues: readonly Issue[]): ClipToMend {
  const { motion, clip, lost } = paired;
  const { fps } = draft.exported.rig;
  const fails = (wanted: Code): boolean =>
    issues.some(({ code, severity, action }) => code === wanted && severity === "error" && action === motion.name);
  const whole = lost
    ? frameChoice(difference.pairing.original, {}, draft.settings.limits).framesOf(motion)
    : paired.frames;
  const animation = draft.animations.get(clip.name) as Animation;
  // A clip at another speed has its keys moved. One that is only shifted lacks some frames, and is rewritten in place.
  const found = difference.retimingOf(paired);
  const sped = found && found.rate !== paired.rate && found.errorBefore > draft.settings.bound ? found : undefined;
  const frames = fails("BETWEEN_FRAMES") ? withMidpoints(whole) : whole;
  const result = clipOf(motion, animation, frames, (frame) => clipFrameOf(sped ?? paired, frame) / fps);

  const [first, last] = [result.seconds[0], result.seconds[frames.length - 1]];
  const factor = sped ? paired.rate / sped.rate : 1;
  // A clip that starts at 0 goes on doing so. Any other starts when its action does, and never before 0.
  const start = Math.max(0, !sped ? first : clip.firstFrame === 0 ? 0 : frames[0] / fps);
  const end = start + factor * (last - first);
  const isLonger = fails("CLIP_LONGER");
  if (animation.retiming || !(sped || isLonger || start > first + 1e-6)) return result;
  animation.retiming = { factor, shift: start - factor * first, end: isLonger ? end : Infinity };
  const span = (from: number, to: number): string => `${figure(from)}–${figure(to)} s`;
  draft.record({
    kind: "timing",
    message: `Made ${quote(clip.name)} last ${span(start, end)}, as its action does, and not ${span(clip.firstFrame / fps, clip.lastFrame / fps)}.`,
    action: motion.name,
    ...(sped && { error_before: sped.errorBefore, error_after: sped.errorAfter }),
  });
  return result;
}

/** Appends an animation to the model. The later steps give it its tracks. */
function addedClip(draft: Draft, { original, source, clips }: Pairing, action: Motion): ClipToMend {
  const actions = new SourceActions(source.rig);
  const [firstFrame, lastFrame] = actions.rangeOf(action);
  const unkeyed = action.kind === "action" ? actions.unkeyedChoices[0] : undefined;
  const motion = { ...playedMotion({ motions: [action], unkeyed, offset: 0 }), firstFrame, lastFrame };
  const frames = withHolds(motion, frameChoice(original, {}, draft.settings.limits).framesOf(motion));
  // Several armatures may lack the same action, and then share its clip.
  const key = `\0${motion.name}`;
  const animation =
    draft.animations.get(key) ??
    new Animation(draft.files[0], draft.json.animations.push({ name: motion.name, channels: [], samplers: [] }) - 1);
  draft.animations.set(key, animation);
  // New clips follow the file's own habit of starting at 0 or at their first frame.
  const slides = frames[0] < 0 || clips.some(({ offset, clip }) => offset !== 0 && clip.firstFrame === 0);
  return clipOf(motion, animation, frames, (frame) => (frame - (slides ? firstFrame : 0)) / draft.exported.rig.fps);
}

/** `added` are the actions that are to get a clip, and `issues` what `verify` found. */
export function startMending(draft: Draft, pairing: Pairing, added: Motion[], issues: readonly Issue[]): Mending {
  const difference = new Difference(pairing);
  const clips = [
    ...pairing.clips.map((paired) => pairedClip(draft, difference, paired, issues)),
    ...added.map((action) => addedClip(draft, pairing, action)),
  ];
  const still = { moments: [pairing.moments[0][0]], seconds: Float64Array.of(0) };
  return { draft, difference, clips: clips.length > 0 ? clips : [still] };
}
