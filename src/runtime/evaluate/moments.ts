// From the options `action`, `frame` and `frames` to the poses that they mean.
import type { Limits } from "../../../schemas/limits.js";
import { refuse } from "../../core/issues/refusal.js";
import { quote, quoteAll } from "../../core/issues/wording.js";
import { totalVertices } from "../../core/model/mesh.js";
import type { Moment, Motion } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";

/** The named action or clip; without a name, the only one, or nothing if the rig has none. */
export function chooseMotion({ motions }: Rig, name: string | undefined): Motion | undefined {
  if (name === undefined && motions.size <= 1) return [...motions.values()][0];
  const motion = name === undefined ? undefined : motions.get(name);
  if (motion) return motion;
  const cause = name === undefined ? "Choose one with `action`" : `There is no action or clip ${quote(name)}`;
  return refuse("UNKNOWN_ACTION", `${cause}. The rig has: ${quoteAll([...motions.keys()], 100) || "none"}.`);
}

function refuseIfTooMany(count: number, limits: Limits): void {
  if (count <= limits.frames) return;
  refuse(
    "LIMIT_EXCEEDED",
    `${count} frames are asked for; the limit is ${limits.frames}. Choose fewer with \`frames\`.`,
  );
}

const NUMBER = String.raw`\s*([+-]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?)\s*`;
const RANGE = new RegExp(String.raw`^${NUMBER}(?:\.\.(?!\.)${NUMBER}(?::${NUMBER})?)?$`, "i");

/** `1`, `1..60` or `1..60:0.5`, as the value of this option. */
export function parseRange(text: string, option: string): { first: number; last: number; step: number; count: number } {
  const found = RANGE.exec(text);
  const first = Number(found?.[1]);
  const last = Number(found?.[2] ?? first);
  const step = Number(found?.[3] ?? 1);
  if (!Number.isFinite(first + last + step) || last < first || step <= 0) {
    refuse(
      "INVALID_OPTION",
      `${option} has ${quote(text)}; expected a frame, or a rising range such as 1..60 or 1..60:0.5.`,
    );
  }
  return { first, last, step, count: Math.floor((last - first) / step + 1e-9) + 1 };
}

/** Fifteen digits make 3 × 0.1 the 0.3 that was meant. */
const tidy = (frame: number): number => (Number.isInteger(frame) ? frame : Number(frame.toPrecision(15)));

export function parseFrames(given: string | readonly (string | number)[], limits: Limits): number[] {
  const ranges = [given]
    .flat()
    .flatMap((item) => String(item).split(","))
    .map((text) => parseRange(text, "frames"));
  if (ranges.length === 0) refuse("INVALID_OPTION", "frames is an empty list; expected at least one frame.");
  const total = ranges.reduce((sum, range) => sum + range.count, 0);
  refuseIfTooMany(total, limits);
  // Sized once: growing it would leave megabytes of garbage behind a long stream.
  const frames = new Array<number>(total);
  let at = 0;
  for (const { first, step, count } of ranges) {
    frames[at++] = first;
    for (let index = 1; index < count; index++) frames[at++] = tidy(first + index * step);
  }
  return frames;
}

/** Each whole frame of a motion, and both its ends. */
export function framesOf({ firstFrame, lastFrame }: Motion, limits: Limits): number[] {
  const start = Math.floor(firstFrame) + 1;
  const between = Math.max(0, Math.ceil(lastFrame) - start);
  refuseIfTooMany(between + 2, limits);
  const frames = [firstFrame, ...Array.from({ length: between }, (_, index) => start + index)];
  return lastFrame > firstFrame ? [...frames, lastFrame] : frames;
}

export const momentsOf = (motion: Motion | undefined, frames: readonly number[]): Moment[] =>
  frames.map((frame) => (motion ? { motion, frame } : { frame }));

/** The same, made anew on each pass, so that a long stream does not hold an object for every frame. */
export const eachMoment = (motion: Motion | undefined, frames: readonly number[]): Iterable<Moment> => ({
  *[Symbol.iterator]() {
    for (const frame of frames) yield motion ? { motion, frame } : { frame };
  },
});

/** Refuses work that is past the limits: `skinnedPoses` of the `poses` also deform the meshes. */
export function checkWork(rig: Rig, poses: number, skinnedPoses: number, limits: Limits): void {
  refuseIfTooMany(poses, limits);
  const vertices = totalVertices(rig.meshes);
  const work = poses * (rig.skeleton.count + rig.objects.length - 1) + skinnedPoses * vertices;
  if (work <= limits.work) return;
  refuse(
    "LIMIT_EXCEEDED",
    `Frames × (bones + vertices) is ${work}; the limit is ${limits.work}. Ask for fewer frames, or raise RIGPROOF_WORK.`,
  );
}
