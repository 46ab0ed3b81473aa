import { mat4, quat } from "gl-matrix";
import { TURN_ON_SAMPLING } from "../../../core/issues/causes.js";
import { figure, quoteAll } from "../../../core/issues/wording.js";
import { isSingular } from "../../../core/math/axes.js";
import { createMatrix, createMatrixList, invert, type Mat4 } from "../../../core/math/matrix.js";
import { compose, createTransform, decompose } from "../../../core/math/transform.js";
import type { Motion, Track } from "../../../core/model/motion.js";
import { keyAtOrBefore } from "../../../runtime/animation/search.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { clipFrameOf, type PairedClip } from "../../pairing/clips/clip-frames.js";
import { cached } from "../cached.js";
import type { CauseDetector } from "../detector.js";
import { surveysOf } from "../export/channel-survey.js";
import {
  type Channel,
  type ChannelEdit,
  channelDetails,
  channelDistance,
  channelsOf,
  listChannels,
  numbersOf,
} from "../export/channels.js";
import type { ExportedFile } from "../export/exported-file.js";
import { JointSpace, jointSpaceOf } from "../export/joint-space.js";
import { type Mistake, naming, type Stages } from "../mistakes/mistake.js";
import { Replay } from "../mistakes/replay.js";
import { inOrder } from "../search/hypothesis.js";

interface SparseTrack {
  readonly channel: Channel;
  readonly track: Track;
  /** The frames of the action at which it has keys. */
  readonly keys: Float64Array;
}

/** Key times are float32, so they are rounded to this many steps of a frame. */
const STEPS = 256;

function actionFrameOf({ pairing }: ExportedFile, { offset, rate }: PairedClip, seconds: number): number {
  const frame = (seconds * pairing.exported.rig.fps - offset) / rate;
  return Math.abs(frame - Math.round(frame)) < 1 / STEPS ? Math.round(frame) : frame;
}

/** Evenly spaced keys also count as going on for one more step, as sampling stops at the last step that fits. */
function isBetweenKeys(keys: Float64Array, frame: number): boolean {
  const key = keyAtOrBefore(keys, frame);
  const step = keys[key] - keys[key - 1];
  const isEven = Math.abs(keys[key] - keys[0] - key * step) < 1 / STEPS && key > 1;
  const next = keys[key + 1] ?? (isEven ? keys[key] + step : keys[key]);
  return frame > keys[key] + 1 / STEPS && frame < next - 1 / STEPS;
}

/** The wrong tracks that move, and that lack a key on some whole frame. */
function sparseTracks(file: ExportedFile, motion: Motion): SparseTrack[] {
  const paired = file.clipOf(motion);
  if (!paired) return [];
  const tracks = channelsOf(file).tracksOf(motion);
  return surveysOf(file)(motion).wrong.flatMap(({ channel, storedTravel }) => {
    const track = tracks.get(channel);
    if (!track || Math.max(...storedTravel) === 0) return [];
    const keys = Float64Array.from(track.seconds, (time) => actionFrameOf(file, paired, time));
    return paired.frames.some((frame) => isBetweenKeys(keys, Math.round(frame))) ? { channel, track, keys } : [];
  });
}

/** What a resampler reads between two whole frames of a sampled track. */
function blended(
  channel: Channel,
  out: Float64Array,
  [from, to]: readonly Float64Array[],
  share: number,
): Float64Array {
  const [value, start, end] = [out, from, to].map((values) => numbersOf(channel, values));
  if (channel.kind === "rotation") quat.slerp(value, start, end, share);
  else for (const axis of value.keys()) value[axis] = start[axis] + share * (end[axis] - start[axis]);
  return out;
}

/** Those of the tracks that are right at every one of their keys, or that have there what the replay gives. */
function rightAtKeys(
  file: ExportedFile,
  motion: Motion,
  tracks: readonly SparseTrack[],
  replay?: Replay,
): SparseTrack[] {
  const channels = channelsOf(file);
  const right = new Set(tracks);
  const byFrame = new Map<number, SparseTrack[]>();
  for (const sparse of right) {
    for (const frame of sparse.keys) {
      if (!byFrame.has(frame)) byFrame.set(frame, []);
      byFrame.get(frame)?.push(sparse);
    }
  }
  for (const [frame, keyed] of byFrame) {
    // A resampler's last key may lie past the end, where the clip holds still.
    if (!keyed.some((sparse) => right.has(sparse)) || frame > motion.lastFrame) continue;
    const neighbours = Number.isInteger(frame) ? [] : [Math.floor(frame), Math.ceil(frame)];
    const around = neighbours.map((whole) => channels.at({ motion, frame: whole }, replay).wanted.slice());
    const { wanted, stored } = channels.at({ motion, frame }, replay);
    const between = around[0]?.slice();
    for (const sparse of keyed) {
      const { channel } = sparse;
      const isRight = (values: Float64Array): boolean =>
        channelDistance(channel, values, stored) <= file.tolerance + 2 * channel.reach * channels.shearOf(channel);
      if (!isRight(wanted) && !(between && isRight(blended(channel, between, around, frame - neighbours[0]))))
        right.delete(sparse);
    }
  }
  return [...right];
}

/** The keys a second, if the track's keys are evenly spaced and some of them lie between frames. */
function resampledRate({ keys, track: { seconds } }: SparseTrack): number | undefined {
  const rate = (seconds.length - 1) / (seconds[seconds.length - 1] - seconds[0]);
  const isEven = seconds.every((time, key) => Math.abs((time - seconds[0]) * rate - key) < 0.01);
  return isEven && !keys.every(Number.isInteger) ? rate : undefined;
}

function fixOf(file: ExportedFile, tracks: readonly SparseTrack[], rate: number | undefined): string | undefined {
  const { format, generator, pairing } = file;
  const fps = figure(pairing.source.rig.fps);
  if (rate !== undefined) {
    return /gltfpack/i.test(generator)
      ? `Give gltfpack the scene's frame rate, with -af ${fps}.`
      : `Resample the animation at the scene's ${fps} frames a second, or not at all.`;
  }
  if (format !== "gltf") return undefined;
  if (tracks.some(({ track }) => track.interpolation === "CUBICSPLINE"))
    return `${TURN_ON_SAMPLING} glTF's splines cannot follow Blender's curves.`;
  const steps = new Set(tracks.flatMap(({ keys }) => [...keys.slice(1).map((key, at) => key - keys[at])]));
  const [step] = steps;
  if (steps.size === 1 && Number.isInteger(step) && tracks.some(({ keys }) => keys.length > 2))
    return `The keys are ${figure(step)} frames apart. Set Animation > Sampling Rate to 1 in the glTF exporter.`;
  if (file.isFromBlender && tracks.every(({ keys }) => keys.every(Number.isInteger))) return TURN_ON_SAMPLING;
  return /gltf-transform/i.test(generator)
    ? "Lower the tolerance of glTF-Transform's resample step, or leave that step out."
    : undefined;
}

/** The keys are right, so the file's own interpolation of them is the mistaken value. */
function interpolating(file: ExportedFile, tracksOf: (motion: Motion) => readonly SparseTrack[]): Stages {
  const channels = channelsOf(file);
  const editOf = ({ channel, keys }: SparseTrack): ChannelEdit => ({
    channel,
    edit: (out, { stored }, frame) => isBetweenKeys(keys, frame) && out.set(numbersOf(channel, stored)),
  });
  return channels.editing(cached((motion: Motion) => tracksOf(motion).map(editOf)));
}

const sparseIn = cached((file: ExportedFile) => cached((motion: Motion) => sparseTracks(file, motion)));
const thinnedIn = cached((file: ExportedFile) =>
  cached((motion: Motion) => rightAtKeys(file, motion, sparseIn(file)(motion))),
);

/** A track also counts as thinned if its keys hold what the mistakes that were found so far would give. */
function thinnedBeside(file: ExportedFile, mistakes: readonly Stages[]): (motion: Motion) => readonly SparseTrack[] {
  return cached((motion: Motion) => {
    const thinned = thinnedIn(file)(motion);
    const others = sparseIn(file)(motion).filter((sparse) => !thinned.includes(sparse));
    if (mistakes.length === 0 || others.length === 0) return thinned;
    return [...thinned, ...rightAtKeys(file, motion, others, new Replay(file.pairing.source.rig, mistakes))];
  });
}

function byTrack(
  file: ExportedFile,
  tracksOf: (motion: Motion) => readonly SparseTrack[],
  isRetimed: boolean,
): Mistake {
  return {
    ...interpolating(file, tracksOf),
    describe({ motions }) {
      const tracks = motions.flatMap(tracksOf);
      const thinned = tracks.map(({ channel }) => channel);
      // Keys that a wrong frame rate has moved off the frames were not resampled.
      const rate = tracks.length > 0 && !isRetimed ? resampledRate(tracks[0]) : undefined;
      const how = rate === undefined ? "lacks keys on some frames" : `was resampled at ${figure(rate)} keys a second`;
      const actions = motions.map(({ name }) => name);
      return {
        message: `In ${quoteAll(actions, 3)}, the export ${how} for ${listChannels(thinned)}. It is right at its keys, and drifts between them.`,
        details: { ...channelDetails(thinned), ...(rate !== undefined && { fps: Number(rate.toPrecision(4)) }) },
        fix: fixOf(file, tracks, rate),
      };
    },
  };
}

/** The cache of the source's poses holds about this many matrices. */
const MOST_MATRICES = 200_000;

/** Each joint relative to its parent at a frame of a motion, as it should be. */
function wantedJointsOf(file: ExportedFile): (motion: Motion, frame: number) => readonly Mat4[] {
  const [source, joints] = [new Evaluator(file.pairing.source.rig), new JointSpace(file)];
  const byFrame = new Map<number, readonly Mat4[]>();
  let cachedMotion: Motion | undefined;
  return (motion, frame) => {
    if (motion !== cachedMotion || byFrame.size * joints.wanted.at.length > MOST_MATRICES) byFrame.clear();
    cachedMotion = motion;
    if (!byFrame.has(frame)) {
      const moment = { motion, frame };
      joints.read({ pose: source.evaluate(moment), moment });
      const copy = createMatrixList(joints.wanted.at.length);
      copy.data.set(joints.wanted.data);
      byFrame.set(frame, copy.at);
    }
    return byFrame.get(frame) as readonly Mat4[];
  };
}

const [parts, drift] = [createTransform(), createMatrix()];

/** For a file that keys each axis at times of its own. Its reader plays those keys with the source's values. */
const byAxis = cached((file: ExportedFile): Mistake => {
  const { files, exported } = file.pairing;
  const [joints, wantedAt] = [jointSpaceOf(file), wantedJointsOf(file)];
  const ofShapeKeys = cached((motion: Motion) =>
    rightAtKeys(
      file,
      motion,
      sparseIn(file)(motion).filter(({ channel }) => channel.shapeKey),
    ),
  );
  const shapeKeys = interpolating(file, ofShapeKeys);
  const playersOf = cached((paired: PairedClip) =>
    exported.rig.skeleton.bones.map(({ name }, joint) => {
      const localAt = (time: number): Mat4 => wantedAt(paired.motion, actionFrameOf(file, paired, time))[joint];
      const thinnedAt = joints.nameOf(joint) === undefined ? undefined : files.rekey?.(paired.clip.name, name, localAt);
      return { localAt, thinnedAt };
    }),
  );
  return {
    bones(evaluation) {
      shapeKeys.bones?.(evaluation);
      const { motion, frame = 0 } = evaluation.moment;
      const paired = file.clipOf(motion);
      if (!paired) return;
      const seconds = clipFrameOf(paired, frame) / exported.rig.fps;
      joints.read(evaluation);
      for (const [joint, wanted] of joints.wanted.at.entries()) {
        const { localAt, thinnedAt } = playersOf(paired)[joint];
        if (!thinnedAt || isSingular(wanted)) continue;
        // Only the drift is added. The keys also lose any shear, which is another cause.
        invert(drift, compose(drift, decompose(parts, localAt(seconds))));
        mat4.multiply(wanted, mat4.multiply(drift, thinnedAt(seconds), drift), wanted);
      }
      joints.write(evaluation);
    },
    describe: naming(
      "bones",
      "The export lacks keys on some frames. It is right at its keys, and drifts between them.",
    ),
  };
});

export const keysThinned: CauseDetector = {
  code: "KEYS_THINNED",
  propose({ problem: { file }, motions, result }) {
    if (!file || motions.length === 0) return [];
    if (file.pairing.files.rekey) return [byAxis(file)];
    const tracksOf = thinnedBeside(file, inOrder(result.chosen));
    const isRetimed = result.chosen.some(({ frame }) => frame);
    return motions.some((motion) => tracksOf(motion).length > 0) ? [byTrack(file, tracksOf, isRetimed)] : [];
  },
};
