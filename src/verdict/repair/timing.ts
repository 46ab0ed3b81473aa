// Puts a clip's keys at the right times, and adds the clips that are missing.

import { figure, quote } from "../../core/issues/wording.js";
import { longestAxis } from "../../core/math/axes.js";
import { createMatrix, product } from "../../core/math/matrix.js";
import type { Clip } from "../../core/model/motion.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import type { Draft } from "./draft.js";
import { retime } from "./gltf/animations.js";
import type { ClipGoal, Goals } from "./goals.js";
import { nodeDistance } from "./node-distance.js";

const PROBES = 16;
/** Keys are moved only if that leaves at most this share of the error. Otherwise their timing was not the fault. */
const CLEAR_GAIN = 0.2;

/** The nodes' largest error on a few frames, if the clip is read at `timeOf` each frame's time. */
function errorAt({ model }: Draft, goals: Goals, clip: ClipGoal, timeOf: (seconds: number) => number): number {
  const [source, exported] = [new Evaluator(goals.source), new Evaluator(model.rig)];
  const wanted = createMatrix();
  let worst = 0;
  for (let frame = 0; frame < clip.moments.length; frame += Math.ceil(clip.moments.length / PROBES)) {
    source.evaluate(clip.moments[frame]);
    const { boneToArmature } = exported.evaluate(model.momentAt(clip, timeOf(clip.seconds[frame])));
    for (const goal of goals.nodes) {
      const bone = model.boneOf(goal.node);
      if (bone === undefined) continue;
      goal.place(wanted, source, clip.moments[frame]);
      const played = product(goals.exportToWorld, boneToArmature.at[bone]);
      worst = Math.max(worst, nodeDistance(played, wanted, goals.rotationRadius / (longestAxis(wanted) || 1)));
    }
  }
  return worst;
}

const shifted = (clip: ClipGoal, shift: number): ClipGoal => ({ ...clip, seconds: clip.seconds.map((t) => t + shift) });

async function mendTiming(
  draft: Draft,
  goals: Goals,
  clip: ClipGoal,
  animation: number,
  played: Clip,
): Promise<ClipGoal> {
  const { bound, limits } = draft.settings;
  const { fps } = draft.model.rig;
  const [start, end] = [played.firstFrame, played.lastFrame].map((frame) => frame / fps);
  const [first, last] = [clip.seconds[0], clip.seconds[clip.seconds.length - 1]];
  const { action } = clip;
  if (end > start && last > first && Math.abs(start - first) + Math.abs(end - last) > 1e-4) {
    const factor = (last - first) / (end - start);
    const before = errorAt(draft, goals, clip, (time) => time);
    const after = errorAt(draft, goals, clip, (time) => start + (time - first) / factor);
    if (before > bound && after < CLEAR_GAIN * before) {
      // A clip that starts at 0 goes on doing so. Any other starts when its action does.
      const from = start === 0 ? 0 : Math.max(0, (clip.moments[0].frame ?? 0) / fps);
      await retime(draft.file, animation, { factor, shift: from - factor * start }, limits);
      const message = `Moved the keys of ${quote(played.name)} from ${figure(start)}–${figure(end)} s to ${figure(from)}–${figure(from + last - first)} s.`;
      draft.record({ kind: "timing", message, action, error_before: before, error_after: after });
      return shifted(clip, from - first);
    }
  }
  const shift = first < Math.min(0, start) - 1e-6 ? -first : 0;
  if (shift === 0 && !clip.overruns) return clip;
  await retime(draft.file, animation, { shift, end: clip.overruns ? last + shift : undefined }, limits);
  const message = clip.overruns
    ? `Cut ${quote(played.name)} from ${figure(end)} s to ${figure(last + shift)} s, where its action ends.`
    : `Moved ${quote(played.name)} ${figure(shift)} s later, to make room for its frames before time 0.`;
  draft.record({ kind: "timing", message, action });
  return shifted(clip, shift);
}

/** Gives the goals at the times that the clips then have. */
export async function mendTimings(draft: Draft, goals: Goals): Promise<Goals> {
  const clips: ClipGoal[] = [];
  for (const clip of goals.clips) {
    const played = draft.model.clipOf(clip.animation);
    const { animation } = clip;
    clips.push(played && animation !== undefined ? await mendTiming(draft, goals, clip, animation, played) : clip);
  }
  return { ...goals, clips };
}

/** Appends an animation for each action that has none. The later remedies give it its tracks. */
export function addClips({ file }: Draft, goals: Goals): Goals {
  const clips = goals.clips.map((clip) => {
    if (clip.animation !== undefined || clip.action === undefined) return clip;
    const animation = file.json.animations.push({ name: clip.action, channels: [], samplers: [] }) - 1;
    return { ...shifted(clip, Math.max(0, -clip.seconds[0])), animation };
  });
  return { ...goals, clips };
}
