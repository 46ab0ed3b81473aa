// From the options of `export` to the clips that it bakes.
import type { ExportOptions } from "../../../schemas/editing.js";
import type { Limits } from "../../../schemas/limits.js";
import { planClip, planClips, planSampledClips } from "../../assets/bake/plans.js";
import type { ClipPlan } from "../../assets/bake/settings.js";
import type { LoadedRig } from "../../assets/document/load.js";
import { writerOf } from "../../assets/formats/table.js";
import type { IssueList } from "../../core/issues/issue-list.js";
import { refuse } from "../../core/issues/refusal.js";
import { quote } from "../../core/issues/wording.js";
import type { Motion } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { chooseMotion, framesOf, parseFrames } from "../../runtime/evaluate/moments.js";
import { withBlend } from "./blend.js";

export const namesOneMotion = ({ action, frames, blend }: ExportOptions): boolean =>
  action !== undefined || frames !== undefined || blend !== undefined;

function smdFrames(motion: Motion, asked: readonly number[] | undefined, limits: Limits): readonly number[] {
  const whole = { ...motion, firstFrame: Math.floor(motion.firstFrame), lastFrame: Math.ceil(motion.lastFrame) };
  const frames = asked ?? framesOf(whole, limits);
  if (frames.every((frame, index) => frame === Math.round(frames[0]) + index)) return frames;
  return refuse(
    "INVALID_OPTION",
    "An SMD has every whole frame and no others, so frames must be a range such as 1..60.",
  );
}

/** Neither file format has times before zero. */
function shifted(plan: ClipPlan, fps: number, options: ExportOptions, issues: IssueList): ClipPlan {
  const asked = (options.time_offset ?? 0) * fps;
  const shift = writerOf(options)?.isRigid ? Math.round(asked) : asked;
  const { motion, moments, keepsKeys } = plan;
  const keyTimes = keepsKeys && motion.kind === "clip" ? motion.tracks.map(({ seconds }) => seconds[0] * fps) : [];
  const first = keyTimes.reduce((least, frame) => Math.min(least, frame), moments[0].frame ?? 0);
  if (options.format === "json" || first + shift >= 0) return { ...plan, shift };
  if (first + shift >= -1e-3) return { ...plan, shift: -first };
  // Engines that resample a clip do so on whole frames, so the keys stay on those.
  const whole = Math.max(-first, Math.ceil(-first - 1e-3));
  const offset = Number((whole / fps).toPrecision(9));
  const message = `${quote(motion.name)} would start before time 0, so it was moved later, as by time_offset=${offset}.`;
  issues.add("TIME_SHIFTED", message, { action: motion.name, frame: first });
  return { ...plan, shift: whole };
}

/** An action that only Action constraints use is part of the rig's mechanism, and is not played by itself. */
export function animations({ document, motions }: Rig): Motion[] {
  const mechanisms = new Set(document.actions?.flatMap(({ name, kind }) => (kind === "CONSTRAINT" ? name : [])));
  return [...motions.values()].filter(({ name }) => !mechanisms.has(name));
}

export function planExport({ rig, issues }: LoadedRig, options: ExportOptions, limits: Limits): ClipPlan[] {
  const asked = options.frames === undefined ? undefined : parseFrames(options.frames, limits);
  const isOne = namesOneMotion(options);
  const chosen = withBlend(rig, isOne ? chooseMotion(rig, options.action) : undefined, options);
  if (isOne && !chosen) refuse("UNKNOWN_ACTION", "The rig has no action or clip to take frames from.");
  // An SMD's reference has no motion of its own, but what its skin costs shows only in motion.
  if (options.format !== "qc" && writerOf(options)?.isRigid && !isOne) return planSampledClips(rig, limits);
  return planClips(rig, chosen ? [chosen] : animations(rig), limits, (motion) => {
    const frames = writerOf(options)?.isRigid ? smdFrames(motion, asked, limits) : asked;
    return shifted(planClip(rig, motion, frames, limits), rig.fps, options, issues);
  });
}
