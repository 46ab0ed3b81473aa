import { NONE } from "../../core/model/skeleton.js";
import { type BakedClip, type BakedScene, type BakedTrack, channelOf, restValue } from "./scene.js";

function holding(track: BakedTrack, value: ArrayLike<number>, seconds: readonly number[]): BakedTrack {
  const values = new Float32Array(seconds.length * value.length).map((_, i) => value[i % value.length]);
  return { ...track, seconds: Float32Array.from(seconds), values, interpolation: "LINEAR", isQuantized: false };
}

/** A clip is as long as its tracks, so if they fall short, one that is constant is given both ends. */
function spanning(scene: BakedScene, clip: BakedClip): BakedClip {
  const ends = [...new Set([clip.seconds[0], clip.seconds[clip.seconds.length - 1]])];
  const reaches = (end: number, key: 0 | -1): boolean =>
    clip.tracks.some(({ seconds }) => Math.abs((seconds.at(key) as number) - end) * scene.fps < 1e-3);
  if (reaches(ends[0], 0) && reaches(ends[ends.length - 1], -1)) return clip;

  const constant = clip.tracks.find(({ seconds, interpolation }) => seconds.length === 1 && interpolation === "LINEAR");
  if (constant) {
    const tracks = clip.tracks.map((track) => (track === constant ? holding(track, track.values, ends) : track));
    return { ...clip, tracks };
  }
  const keyed = new Set(clip.tracks.map(channelOf));
  const target = scene.nodes.findIndex(
    ({ isJoint }, node) => isJoint && !keyed.has(channelOf({ path: "location", target: node })),
  );
  if (target === NONE) return clip;
  const { seconds } = clip;
  const idle: BakedTrack = { path: "location", target, size: 3, seconds, values: seconds, interpolation: "LINEAR" };
  return { ...clip, tracks: [...clip.tracks, holding(idle, restValue(scene, idle), ends)] };
}

/**
 * Gives each clip its full length, and a key at rest for every channel that another clip moves: in most engines a
 * channel without a track keeps whatever the last clip left in it.
 */
export function completeClips(scene: BakedScene): BakedScene {
  const moved = new Map(scene.clips.flatMap(({ tracks }) => tracks.map((track) => [channelOf(track), track] as const)));
  const clips = scene.clips.map((clip) => {
    const own = new Set(clip.tracks.map(channelOf));
    const resets = [...moved].flatMap(([channel, track]) =>
      own.has(channel) ? [] : holding(track, restValue(scene, track), [clip.seconds[0]]),
    );
    const tracks = [...clip.tracks, ...resets].sort((a, b) => channelOf(a) - channelOf(b));
    return spanning(scene, { ...clip, tracks });
  });
  return { ...scene, clips };
}
