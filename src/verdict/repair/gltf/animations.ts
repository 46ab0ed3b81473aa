// Edits of a glTF's animations.

import type { GLTF } from "@gltf-transform/core";
import { quat } from "gl-matrix";
import type { Floats } from "../../../../schemas/values.js";
import type { TransformPath } from "../../../assets/bake/scene.js";
import type { Width } from "../../../assets/formats/gltf/write/accessors.js";
import { PATHS } from "../../../assets/formats/gltf/write/write-glb.js";
import { refuse } from "../../../core/issues/refusal.js";
import { quote } from "../../../core/issues/wording.js";
import { slotOf } from "../../../core/model/channels.js";
import type { Clip, Track } from "../../../core/model/motion.js";
import { sampleTrack } from "../../../runtime/animation/track.js";
import type { GltfFile } from "./gltf-file.js";
import { useChannels } from "./nodes.js";

/** From an old time `t` to `factor × t + shift`. Keys after the new time `end` are dropped. */
export interface KeyTimeChange {
  readonly factor: number;
  readonly shift: number;
  readonly end: number;
}

/** What a channel keys through KHR_animation_pointer. */
const pointerOf = ({ target }: GLTF.IAnimationChannel): string | undefined =>
  target.node === undefined ? (target.extensions?.KHR_animation_pointer as { pointer?: string })?.pointer : undefined;

/** The indices of the keys that do not lie inside a stretch of equal ones. */
function neededKeys(values: Float32Array, count: number): number[] {
  const size = values.length / count;
  const isSame = (a: number, b: number): boolean => {
    for (let i = 0; i < size; i++)
      if (Math.abs(values[size * a + i] - values[size * b + i]) > 2e-7 * Math.abs(values[size * a + i])) return false;
    return true;
  };
  const kept = [0];
  for (let key = 1; key < count; key++) {
    const last = kept[kept.length - 1];
    if (key === count - 1 || !isSame(key, last) || !isSame(key + 1, last)) kept.push(key);
  }
  return kept;
}

/** An animation of a file, with its tracks as they now stand, so that later steps need not read the file again. */
export class Animation {
  /** By the slots of the export's rig. Each track writes from channel 0. */
  readonly tracks: Map<number, Track>;
  /** It is applied last, so all steps work with the times that the file had. */
  retiming: KeyTimeChange | undefined;
  /** By the model's node and the path. Rotations are x, y, z, w. */
  readonly #transforms = new Map<string, Track | undefined>();
  readonly #inputs = new Map<string, GLTF.IAnimationSampler>();

  /** `clip` is the animation as it was read, and `bones` has the rig's bone for each of the model's nodes. */
  constructor(
    readonly file: GltfFile,
    readonly index: number,
    readonly clip?: Clip,
    private readonly bones?: ReadonlyMap<number | undefined, number>,
  ) {
    this.tracks = new Map(clip?.tracks.map((track) => [track.slot, { ...track, slot: 0 }]));
  }

  get isNew(): boolean {
    return !this.clip;
  }

  get name(): string {
    return this.clip?.name ?? this.file.json.animations[this.index].name ?? "";
  }

  trackOf(node: number, path: TransformPath): Track | undefined {
    const [key, bone] = [`${node} ${path}`, this.bones?.get(node)];
    if (bone === undefined || this.#transforms.has(key)) return this.#transforms.get(key);
    const track = this.tracks.get(slotOf(bone, path === "rotation" ? "rotation_quaternion" : path));
    const wLast = (values: Floats): Floats => values.map((_, at) => values[at % 4 === 3 ? at - 3 : at + 1]);
    this.#transforms.set(key, track?.size === 4 ? { ...track, values: wLast(track.values) } : track);
    return this.#transforms.get(key);
  }

  /** `node` is the model's, and `own` this file's. Keys of the old track that lie before or after the new ones stay. */
  setTransform(node: number, own: number, path: TransformPath, times: Float64Array, given: Float32Array): void {
    const old = this.trackOf(node, path);
    const size = given.length / times.length;
    const valueAt = (time: number): number[] => {
      const value = new Float64Array(size);
      sampleTrack(value, old as Track, time);
      return [...(size === 4 ? quat.normalize(value, value) : value)];
    };
    const earlier = [...(old?.seconds ?? [])].filter((time) => time < times[0] - 1e-4);
    const later = [...(old?.seconds ?? [])].filter((time) => time > times[times.length - 1] + 1e-4);
    const seconds = Float64Array.from([...earlier, ...times, ...later]);
    const values = Float32Array.from([...earlier.flatMap(valueAt), ...given, ...later.flatMap(valueAt)]);
    this.#transforms.set(`${node} ${path}`, { slot: 0, size, seconds, values, interpolation: "LINEAR" });
    this.#set(own, PATHS[path], seconds, values);
    useChannels(this.file.json.nodes[own]);
  }

  setWeights(node: number, seconds: Float64Array, values: Float32Array, steps: boolean): void {
    const { animations, nodes, extensionsUsed } = this.file.json;
    // A pointer to one weight, or to those of a mesh, would fight with a channel for all of a node's.
    const parts = [`/nodes/${node}/weights/`, `/meshes/${nodes[node].mesh}/weights`];
    for (const { name = "", channels } of extensionsUsed?.includes("KHR_animation_pointer") ? animations : []) {
      const pointer = channels.map(pointerOf).find((each) => parts.some((part) => each?.startsWith(part)));
      const message = `The clip ${quote(name)} keys ${pointer} through KHR_animation_pointer. That could not be kept beside a track for all the morph weights of the mesh.`;
      if (pointer) refuse("CANNOT_REPAIR", message, { action: name });
    }
    this.#set(node, "weights", seconds, values, steps ? "STEP" : undefined);
  }

  /** Replaces the track, or adds it. A channel keeps its place, its extras and its way of naming its target. */
  #set(
    node: number,
    path: GLTF.AnimationChannelTargetPath,
    seconds: Float64Array,
    all: Float32Array,
    interpolation?: "STEP",
  ): void {
    const { file } = this;
    const { channels, samplers } = file.json.animations[this.index];
    const [keys, size] = [neededKeys(all, seconds.length), all.length / seconds.length];
    const times = Float32Array.from(keys, (key) => seconds[key]);
    const values = new Float32Array(size * keys.length);
    for (const [row, key] of keys.entries()) values.set(all.subarray(size * key, size * (key + 1)), size * row);
    const output = file.addAccessor((out) => out.add(values, path === "weights" ? 1 : (size as Width)));

    const pointer = `/nodes/${node}/${path}`;
    const own = channels.filter(
      (each) => (each.target.node === node && each.target.path === path) || pointerOf(each) === pointer,
    );
    const old = own[0]?.sampler;
    const isShared = channels.some((channel) => channel.sampler === old && !own.includes(channel));
    const index = old === undefined || isShared ? samplers.length : old;
    // Tracks with the same times share them. An accessor's index can change, so it is read from a sampler that stands.
    const content = times.join();
    const twin = this.#inputs.get(content);
    const input =
      twin && samplers.includes(twin)
        ? twin.input
        : file.addAccessor((out) => out.add(times, 1, undefined, { withRange: true }));
    samplers[index] = { ...samplers[index], input, output, interpolation };
    this.#inputs.set(content, samplers[index]);
    for (const channel of own) channel.sampler = index;
    if (own.length === 0) channels.push({ sampler: index, target: { node, path } });
  }

  /** Moves every key by `retiming`, whatever it keys. */
  async retime(): Promise<void> {
    const { file, retiming } = this;
    if (!retiming) return;
    const { factor, shift, end } = retiming;
    const { samplers } = file.json.animations[this.index];
    const accessors = await file.decode();
    const inputs = new Map<number, number>();
    for (const sampler of samplers) {
      const all = accessors
        .floats(sampler.input, "SCALAR", "key times")
        .map((time) => Math.max(0, factor * time + shift));
      const isSpline = sampler.interpolation === "CUBICSPLINE";
      // The first key at or after the end becomes the last.
      const last = all.findIndex((time) => time > end - 1e-5);
      if (last === 0 && isSpline) continue;
      const times = last < 0 ? all : all.slice(0, last + 1).fill(end, last);
      const input =
        inputs.get(sampler.input) ?? file.addAccessor((out) => out.add(times, 1, undefined, { withRange: true }));
      inputs.set(sampler.input, input);
      sampler.input = input;
      if (times.length === all.length && !(isSpline && factor !== 1)) continue;
      const { type, count } = file.json.accessors[sampler.output];
      const keys = accessors.floats(sampler.output, type as "SCALAR", "keys");
      const aKey = keys.length / all.length;
      // A spline's key is an in-tangent, a value and an out-tangent, and tangents are per second.
      const isTangent = (at: number): boolean => isSpline && Math.floor((3 * at) / aKey) % 3 !== 1;
      const values = keys.slice(0, aKey * times.length).map((value, at) => (isTangent(at) ? value / factor : value));
      sampler.output = file.addAccessor((out) => out.add(values, (keys.length / count) as Width));
    }
  }
}
