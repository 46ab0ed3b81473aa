// Edits of a glTF's animations.
import type { GLTF } from "@gltf-transform/core";
import type { Limits } from "../../../../schemas/limits.js";
import { Accessors } from "../../../assets/formats/gltf/read/accessors.js";
import { Buffers } from "../../../assets/formats/gltf/read/buffers.js";
import { splitGltf } from "../../../assets/formats/gltf/read/container.js";
import { GltfJson } from "../../../assets/formats/gltf/read/schema.js";
import { Subset } from "../../../assets/formats/gltf/read/subset.js";
import type { Width } from "../../../assets/formats/gltf/write/accessors.js";
import { SourceFile } from "../../../assets/formats/source-file.js";
import { refuse } from "../../../core/issues/refusal.js";
import { quote } from "../../../core/issues/wording.js";
import type { GltfFile } from "./gltf-file.js";
import { useChannels } from "./nodes.js";

export type ChannelPath = "translation" | "rotation" | "scale" | "weights";

/** One row of `values` for each time. */
export interface Keys {
  readonly seconds: ArrayLike<number>;
  readonly values: Float32Array;
  readonly interpolation?: "STEP";
}

/** What a channel keys, as KHR_animation_pointer spells it. */
function pointerOf({ target }: GLTF.IAnimationChannel): string {
  const extension = target.extensions?.KHR_animation_pointer as { pointer?: string } | undefined;
  return target.node === undefined ? String(extension?.pointer) : `/nodes/${target.node}/${target.path}`;
}

export function channelsFor(
  file: GltfFile,
  animation: number,
  node: number,
  path: ChannelPath,
): GLTF.IAnimationChannel[] {
  const pointer = `/nodes/${node}/${path}`;
  return file.json.animations[animation].channels.filter((channel) => pointerOf(channel) === pointer);
}

/** A pointer to one weight, or to those of a mesh, would fight with a channel for all of a node's. */
export function refusePartialWeights({ json }: GltfFile, node: number): void {
  const pattern = new RegExp(`^/(nodes/${node}/weights/|meshes/${json.nodes[node].mesh}/weights)`);
  for (const [index, { name, channels }] of json.animations.entries()) {
    const pointer = channels.map(pointerOf).find((each) => pattern.test(each));
    if (pointer === undefined) continue;
    const message = `The clip ${quote(name ?? index)} keys ${pointer} through KHR_animation_pointer. That could not be kept beside a track for all the morph weights of the mesh.`;
    refuse("CANNOT_REPAIR", message, { pointer: `/animations/${index}`, action: name });
  }
}

/** Without the keys that lie inside a stretch of equal ones. */
function thinned({ seconds, values }: Keys): Keys {
  const size = values.length / seconds.length;
  const rowAt = (key: number): Float32Array => values.subarray(size * key, size * (key + 1));
  const isSame = (a: number, b: number): boolean =>
    rowAt(a).every((value, i) => Math.abs(value - values[size * b + i]) <= 2e-7 * Math.abs(value));
  const kept = [0];
  for (let key = 1; key < seconds.length; key++) {
    const last = kept[kept.length - 1];
    if (key === seconds.length - 1 || !isSame(key, last) || !isSame(key + 1, last)) kept.push(key);
  }
  const rows = new Float32Array(size * kept.length);
  for (const [row, key] of kept.entries()) rows.set(rowAt(key), size * row);
  return { seconds: kept.map((key) => seconds[key]), values: rows };
}

/** Writes tracks into one animation. Use it up before the file is measured or written. */
export class TrackWriter {
  readonly #inputs = new Map<string, number>();

  constructor(
    private readonly file: GltfFile,
    private readonly animation: number,
  ) {}

  /** Replaces the track, or adds it. A channel keeps its place, its extras and its way of naming its target. */
  set(node: number, path: ChannelPath, keys: Keys): void {
    const { file } = this;
    const { channels, samplers } = file.json.animations[this.animation];
    const { seconds, values } = thinned(keys);
    const times = Float32Array.from(seconds);
    const input =
      this.#inputs.get(times.join()) ?? file.addAccessor((out) => out.add(times, 1, undefined, { withRange: true }));
    this.#inputs.set(times.join(), input);
    const output = file.addAccessor((out) => out.add(values, path === "weights" ? 1 : path === "rotation" ? 4 : 3));

    const own = channelsFor(file, this.animation, node, path);
    const old = own[0]?.sampler;
    const isShared = channels.some((channel) => channel.sampler === old && !own.includes(channel));
    const sampler = old === undefined || isShared ? samplers.length : old;
    samplers[sampler] = { ...samplers[sampler], input, output, interpolation: keys.interpolation };
    for (const channel of own) channel.sampler = sampler;
    if (own.length === 0) channels.push({ sampler, target: { node, path } });
    if (path !== "weights") useChannels(file.json.nodes[node]);
  }
}

/** From an old time `t` to `factor × t + shift`. Keys after the new time `end` are dropped. */
export interface Retiming {
  readonly factor?: number;
  readonly shift?: number;
  readonly end?: number;
}

async function decodeSamplers(file: GltfFile, animation: number, limits: Limits): Promise<Accessors> {
  const source = { ...splitGltf(new SourceFile({ content: file.toBytes("glb") }, limits)), siblings: [] };
  const json = new GltfJson(source.json);
  const subset = new Subset(json, new Buffers(json, source), limits);
  for (const [index, { input, output }] of file.json.animations[animation].samplers.entries()) {
    for (const accessor of [input, output]) subset.addAccessor(accessor, `/animations/${animation}/samplers/${index}`);
  }
  return Accessors.decode(json, subset);
}

/** Moves every key of an animation, whatever it keys. */
export async function retime(file: GltfFile, animation: number, retiming: Retiming, limits: Limits): Promise<void> {
  const { factor = 1, shift = 0, end = Infinity } = retiming;
  const accessors = await decodeSamplers(file, animation, limits);
  const inputs = new Map<number, number>();
  for (const sampler of file.json.animations[animation].samplers) {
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
