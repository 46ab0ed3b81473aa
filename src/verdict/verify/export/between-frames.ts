// What a clip does between the frames that were compared.

import type { IssueList } from "../../../core/issues/issue-list.js";
import { lengthText } from "../../../core/issues/lengths.js";
import { quote } from "../../../core/issues/wording.js";
import { blendTowards, compose, createTransform } from "../../../core/math/transform.js";
import { channelsToTransform } from "../../../core/model/basis.js";
import { CHANNELS_A_NODE } from "../../../core/model/channels.js";
import type { Clip, Track } from "../../../core/model/motion.js";
import { jumpsOf } from "../../../runtime/animation/jumps.js";
import { sampleTrack } from "../../../runtime/animation/track.js";
import { clipFrameOf, momentsAt, type PairedClip } from "../../pairing/clips/clip-frames.js";
import { largestDistance, type Markers, markerDistance } from "../../pairing/clips/markers.js";
import type { Pairing } from "../../pairing/pairing.js";
import { spread } from "../../pairing/spread.js";

/** A difference that lasts for less than a frame must be this many tolerances to be seen. */
const VISIBLE = 10;
const MOST_TIMES_TRIED = 100;
/** On the way between two values, a third is at most this much further from either than they are from each other. */
const DETOUR = 0.25;
/** A smaller change in a track's value is rounding. */
const LEAST_CHANGE = 1e-4;
/** How many times further than Blender or plain interpolation a clip must stray. */
const FURTHER = 1.5;

/** How far beyond the other end a value lies from either end of a step. It is 0 or less on the straight way. */
const excursion = (fromStart: number, fromEnd: number, step: number): number => Math.max(fromStart, fromEnd) - step;

/** The frames between two compared ones at which one of the track's values leaves the way between its ends. */
function detoursOf(track: Track, paired: PairedClip, fps: number): { frame: number; size: number }[] {
  const { seconds, interpolation, size } = track;
  const { frames, rate, offset } = paired;
  const [first, last] = [frames[0], frames[frames.length - 1]];
  const frameAt = (time: number): number => (time * fps - offset) / rate;
  const isBetween = (frame: number): boolean =>
    frame > first && frame < last && Math.abs(frame - first - Math.round(frame - first)) > 0.01;
  const times: number[] = [];
  for (let key = 0; key < seconds.length; key++) {
    const frame = frameAt(seconds[key]);
    if (isBetween(frame)) times.push(frame);
    // A spline can swing wide between any two keys.
    for (const share of interpolation === "CUBICSPLINE" && key > 0 ? [0.25, 0.5, 0.75] : []) {
      const inner = frame + share * (frameAt(seconds[key - 1]) - frame);
      if (isBetween(inner)) times.push(inner);
    }
  }
  const alone = { ...track, slot: 0 };
  const [start, middle, end] = [0, 0, 0].map(() => new Float64Array(4));
  const apart = (a: Float64Array, b: Float64Array): number => {
    const toward = (sign: number): number =>
      Math.hypot(a[0] - sign * b[0], a[1] - sign * b[1], a[2] - sign * b[2], a[3] - sign * b[3]);
    // A quaternion and its negative are one rotation.
    return size === 4 ? Math.min(toward(1), toward(-1)) : toward(1);
  };
  return times.flatMap((frame) => {
    const before = first + Math.floor(frame - first);
    sampleTrack(start, alone, clipFrameOf(paired, before) / fps);
    sampleTrack(middle, alone, clipFrameOf(paired, frame) / fps);
    sampleTrack(end, alone, clipFrameOf(paired, before + 1) / fps);
    const step = apart(start, end);
    const beyond = excursion(apart(middle, start), apart(middle, end), step) - DETOUR * step;
    return beyond > LEAST_CHANGE ? { frame, size: beyond } : [];
  });
}

const [from, to] = [createTransform(), createTransform()];

/** The clip's markers with each node moving straight from its place at one frame to that at the next. */
function interpolated(markers: Markers, clip: Clip, [start, end]: readonly number[], share: number): Float64Array {
  const { evaluator } = markers;
  const before = evaluator.animate({ motion: clip, frame: start }).channels.slice();
  const { channels, bases } = evaluator.animate({ motion: clip, frame: end });
  for (const node of clip.nodes) {
    channelsToTransform(from, before, node, "QUATERNION");
    channelsToTransform(to, channels, node, "QUATERNION");
    compose(bases.at[node], blendTowards(from, to, share));
  }
  for (let slot = bases.at.length * CHANNELS_A_NODE; slot < channels.length; slot++)
    channels[slot] = before[slot] + share * (channels[slot] - before[slot]);
  evaluator.solve();
  return markers.current();
}

function reportDetours(paired: PairedClip, clip: Clip, pairing: Pairing, issues: IssueList): void {
  const { markers, files, tolerances } = pairing;
  const { motion, frames } = paired;
  const floor = VISIBLE * tolerances.tolerance;
  const detours = clip.tracks
    .flatMap((track) => detoursOf(track, paired, files.rig.fps))
    .sort((a, b) => b.size - a.size);
  for (const frame of [...new Set(detours.map((each) => each.frame))].slice(0, MOST_TIMES_TRIED)) {
    const before = frames[0] + Math.floor(frame - frames[0]);
    const ends = [before, before + 1].map((each) => clipFrameOf(paired, each));
    const [start, end, played] = [...ends, clipFrameOf(paired, frame)].map((at) =>
      markers.exported.at({ motion: clip, frame: at }),
    );
    const blender = markers.source.at({ motion, frame });
    const plain = interpolated(markers.exported, clip, ends, frame - before);
    let error = 0;
    for (let marker = 0; 3 * marker < played.length; marker++) {
      const step = markerDistance(start, end, marker);
      const strayOf = (points: Float64Array): number =>
        excursion(markerDistance(points, start, marker), markerDistance(points, end, marker), step);
      const usual = FURTHER * Math.max(0, strayOf(blender), strayOf(plain)) + DETOUR * step;
      if (strayOf(played) > usual + floor) error = Math.max(error, markerDistance(played, blender, marker));
    }
    if (error === 0) continue;
    const message = `Between frames ${before} and ${before + 1} of ${quote(motion.name)}, the clip strays by ${lengthText(error, tolerances.unit)}, which neither Blender nor plain interpolation does. A rotation may go the long way round.`;
    const details = { action: motion.name, frame: Number(frame.toFixed(3)), error, tolerance: floor };
    issues.add("BETWEEN_FRAMES", message, details, motion.name);
  }
}

/** Half a frame before each jump of a held key, the largest jumps first. */
function framesBeforeJumps({ motion, frames }: PairedClip): number[] {
  const jumps = (motion.kind === "action" ? motion.curves : []).flatMap(jumpsOf);
  const inside = jumps
    .filter(({ frame }) => frame > frames[0] && frame <= frames[frames.length - 1])
    .sort((a, b) => b.size - a.size);
  return [...new Set(inside.map(({ frame }) => frame - 0.5))].slice(0, MOST_TIMES_TRIED);
}

/** The same for the clip's own step keys. */
function framesBeforeSteps({ frames, rate, offset }: PairedClip, clip: Clip, fps: number): number[] {
  const steps = clip.tracks.filter(({ interpolation }) => interpolation === "STEP");
  const times = new Set(
    steps.flatMap(({ seconds, values, size }) => {
      const changes = (at: number): boolean => Math.abs(values[at] - values[at - size]) > LEAST_CHANGE;
      return [...seconds].filter((_, key) => Array.from({ length: size }, (_, i) => key * size + i).some(changes));
    }),
  );
  const inside = [...new Set([...times].map((time) => Math.round((time * fps - offset) / rate)))].filter(
    (frame) => frame > frames[0] && frame <= frames[frames.length - 1],
  );
  return spread(inside, MOST_TIMES_TRIED).map((frame) => frame - 0.5);
}

/** Warns where one side holds a pose until the next frame, and the other slides there. */
function reportHolds(paired: PairedClip, clip: Clip, { markers, files, tolerances }: Pairing, issues: IssueList): void {
  const { motion } = paired;
  const errorAt = (frame: number): number =>
    largestDistance(markers.source.at({ motion, frame }), markers.exported.at(momentsAt(paired, frame)[1]));
  const held = framesBeforeJumps(paired);
  for (const frame of new Set([...held, ...framesBeforeSteps(paired, clip, files.rig.fps)])) {
    const error = errorAt(frame);
    if (error <= VISIBLE * Math.max(tolerances.tolerance, errorAt(frame - 0.5), errorAt(frame + 0.5))) continue;
    const message = held.includes(frame)
      ? `${quote(motion.name)} holds a pose and then jumps at frame ${frame + 0.5}, but its clip slides there, and is off by ${lengthText(error, tolerances.unit)} half a frame before. Export with step interpolation, or without sampling.`
      : `${quote(motion.name)} moves smoothly to frame ${frame + 0.5}, but its clip jumps there, and is off by ${lengthText(error, tolerances.unit)} half a frame before. Export with linear interpolation.`;
    issues.add("BETWEEN_FRAMES", message, { severity: "warning", action: motion.name, frame, error }, "");
  }
}

export function reportBetweenFrames(pairing: Pairing, issues: IssueList): void {
  for (const paired of pairing.clips) {
    if (paired.clip.kind !== "clip" || paired.frames.length < 2) continue;
    reportDetours(paired, paired.clip, pairing, issues);
    reportHolds(paired, paired.clip, pairing, issues);
  }
}
