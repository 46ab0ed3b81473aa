import type { DocumentClip, DocumentTrack } from "../../../../schemas/motion.js";
import type { Floats } from "../../../../schemas/values.js";
import { below, type IssueDetails, IssueList } from "../../../core/issues/issue-list.js";
import { refuseIfBroken } from "../../../core/issues/refusal.js";
import { quote } from "../../../core/issues/wording.js";
import { CHANNELS, slotOf } from "../../../core/model/channels.js";
import type { Clip, Track } from "../../../core/model/motion.js";
import { objectNode } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { KeyableParts } from "./curve-targets.js";

interface TrackTarget {
  readonly slot: number;
  readonly size: number;
  readonly node?: number;
}

function targetOf(track: DocumentTrack, keyable: KeyableParts, issues: IssueList, place: IssueDetails) {
  const { bone, path, shape_key } = track;
  const name = track.object ?? track.mesh;
  const missing = (what: string): undefined => {
    issues.add("UNKNOWN_REFERENCE", `A track was ignored: there is no ${what}.`, { ...place, severity: "warning" });
  };
  const isTransform = path !== undefined && path !== "value";
  const owners = [bone, track.object, track.mesh].filter((owner) => owner !== undefined);
  if (owners.length !== 1 || isTransform === (shape_key !== undefined) || (!isTransform && bone !== undefined)) {
    issues.add("INVALID_FIELD", "A track needs a bone or an object with a path, or a mesh with a shape_key.", place);
    return undefined;
  }

  const object = name === undefined ? NONE : keyable.objects.get(name);
  if (object === undefined) return missing(`object ${quote(name ?? "")}`);
  if (!isTransform) {
    const key = keyable.shapeKeys[object - 1]?.get(shape_key ?? "");
    return key ? { slot: key.slot, size: 1 } : missing(`shape key ${quote(shape_key ?? "")} on ${quote(name ?? "")}`);
  }
  const details = { ...below(place, "bone"), severity: "warning" as const };
  const node =
    bone === undefined
      ? objectNode(keyable.skeleton, object)
      : keyable.skeleton.lookup.resolve(bone, issues, "UNKNOWN_REFERENCE", "A track's bone", details);
  return node === NONE ? undefined : { slot: slotOf(node, path), size: CHANNELS[path].size, node };
}

function hasZeroQuaternion(values: Floats): boolean {
  for (let at = 0; at < values.length; at += 4) {
    if (values[at] ** 2 + values[at + 1] ** 2 + values[at + 2] ** 2 + values[at + 3] ** 2 === 0) return true;
  }
  return false;
}

function packTrack(track: DocumentTrack, { slot, size }: TrackTarget, issues: IssueList, place: IssueDetails): Track {
  const { times, values, interpolation = "LINEAR" } = track;
  const fault = (field: string, cause: string): void =>
    issues.add("INVALID_FIELD", `A track's ${field}: ${cause}.`, below(place, field));

  let early = 0;
  let repeats = false;
  for (let key = times.length - 1; key > 0; key--) {
    if (times[key] < times[key - 1]) early = key;
    repeats ||= times[key] === times[key - 1];
  }
  if (early > 0) fault("times", `they must rise, but ${times[early]} follows ${times[early - 1]}`);
  const jumps = "A track has two keys at one time; it jumps to the later one.";
  if (repeats) issues.add("KEYS_REPEATED", jumps, below(place, "times"));
  const isSpline = interpolation === "CUBICSPLINE";
  const aKey = isSpline ? 3 * size : size;
  if (values.length !== aKey * times.length) {
    fault("values", `expected ${aKey * times.length} numbers, ${aKey} a key, got ${values.length}`);
  } else if (size === 4 && !isSpline && hasZeroQuaternion(values)) fault("values", "a quaternion is all zeros");
  return { slot, size, seconds: times, values, interpolation };
}

/** A float32 time is seldom a whole frame exactly. */
function frameAt(seconds: number, fps: number): number {
  const frame = seconds * fps;
  return Math.abs(frame - Math.round(frame)) <= 1e-4 + 1e-6 * Math.abs(frame) ? Math.round(frame) : frame;
}

export function compileClip(clip: DocumentClip, pointer: string, keyable: KeyableParts, fps: number): Clip {
  const issues = new IssueList();
  const bySlot = new Map<number, Track>();
  const nodes = new Set<number>();
  clip.tracks.forEach((track, index) => {
    const place = { pointer: `${pointer}/tracks/${index}`, action: clip.name };
    const target = targetOf(track, keyable, issues, place);
    if (!target) return;
    const packed = packTrack(track, target, issues, place);
    if (packed.seconds.length === 0) {
      issues.add("CURVE_IGNORED", "A track has no keys.", place);
      return;
    }
    if (bySlot.has(target.slot)) issues.add("CURVE_IGNORED", "Two tracks key one channel; the later was used.", place);
    bySlot.set(target.slot, packed);
    if (target.node !== undefined) nodes.add(target.node);
  });
  refuseIfBroken(issues);

  const tracks = [...bySlot.values()];
  const start = tracks.reduce((time, { seconds }) => Math.min(time, seconds[0]), tracks[0]?.seconds[0] ?? 0);
  const end = tracks.reduce((time, { seconds }) => Math.max(time, seconds[seconds.length - 1]), start);
  return {
    kind: "clip",
    name: clip.name,
    pointer,
    firstFrame: frameAt(start, fps),
    lastFrame: frameAt(end, fps),
    nodes: Int32Array.from(nodes),
    issues: issues.toArray(),
    tracks,
  };
}
