// Which frames `verify` compares.
import type { Limits } from "../../../schemas/limits.js";
import type { VerifyOptions } from "../../../schemas/options.js";
import { refuse } from "../../core/issues/refusal.js";
import { momentKey } from "../../core/model/moment.js";
import type { Motion } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { framesOf, parseFrames } from "../../runtime/evaluate/moments.js";
import type { FrameChoice } from "../pairing/clips/clip-frames.js";

type FrameOptions = Pick<VerifyOptions, "frame" | "frames">;

export function askedFrames({ frame, frames }: FrameOptions, limits: Limits): number[] | undefined {
  if (frame !== undefined && frames !== undefined) refuse("INVALID_OPTION", "Give frame or frames, not both.");
  if (frames !== undefined) return parseFrames(frames, limits);
  return frame === undefined ? undefined : [frame];
}

/** Where something is not modelled, only the frames at which expected poses stand in for it can be judged. */
function framesToCompare(rig: Rig, action: Motion, limits: Limits): number[] {
  const needsStandIns = action.kind === "action" && rig.unmodelled.some(({ bone }) => !rig.skeleton.pins.has(bone));
  const covered = (needsStandIns ? rig.references : []).flatMap(({ moment }) =>
    moment.motion?.name === action.name && rig.standIns.has(momentKey(moment)) ? [moment.frame as number] : [],
  );
  return covered.length > 0 ? [...new Set(covered)].sort((a, b) => a - b) : framesOf(action, limits);
}

export function frameChoice(rig: Rig, options: FrameOptions, limits: Limits): FrameChoice {
  const asked = askedFrames(options, limits);
  return { isNamed: asked !== undefined, framesOf: (motion) => asked ?? framesToCompare(rig, motion, limits) };
}
