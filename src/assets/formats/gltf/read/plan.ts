// What a glTF's meshes are made of, and what its animations move, checked before anything is decoded.

import type { z } from "zod";
import type { Limits } from "../../../../../schemas/limits.js";
import type { IssueList } from "../../../../core/issues/issue-list.js";
import { quote } from "../../../../core/issues/wording.js";
import { Budget } from "../../budget.js";
import { uniqueNames } from "../../unique-names.js";
import { instancingOf } from "./instances.js";
import {
  channelSchema,
  checked,
  type GltfJson,
  invalid,
  type Primitive,
  primitiveSchema,
  samplerSchema,
} from "./schema.js";

const NODE_PATHS = ["translation", "rotation", "scale", "weights"] as const;

interface ChannelTarget {
  readonly node: number;
  readonly path: (typeof NODE_PATHS)[number] | "visible";
  /** Set if the channel keys the weight of only this morph target. */
  readonly morphTarget?: number;
}

export interface PlannedChannel extends ChannelTarget, z.output<typeof samplerSchema> {
  readonly pointer: string;
  readonly usesAnimationPointer: boolean;
}

const TRANSFORM = /^\/nodes\/(\d+)\/(translation|rotation|scale)$/;
const WEIGHTS = /^\/(nodes|meshes)\/(\d+)\/weights(?:\/(\d+))?$/;
const VISIBLE = /^\/nodes\/(\d+)\/extensions\/KHR_node_visibility\/visible$/;
const APPEARANCE = /^\/(materials|cameras|extensions\/[A-Z]+_lights_\w+)\/|^\/nodes\/\d+\/extensions\/[A-Z]+_lights_/;

/** Undefined for a pointer that is not understood. */
function pointedAt(pointer: string, json: GltfJson): ChannelTarget[] | undefined {
  const transform = TRANSFORM.exec(pointer);
  if (transform) return [{ node: Number(transform[1]), path: transform[2] as ChannelTarget["path"] }];
  const visible = VISIBLE.exec(pointer);
  if (visible) return [{ node: Number(visible[1]), path: "visible" }];
  const weights = WEIGHTS.exec(pointer);
  if (!weights) return undefined;
  const [, list, index, only] = weights;
  // A mesh's weights count for the nodes that have none of their own.
  const nodes =
    list === "nodes"
      ? [Number(index)]
      : json.all("nodes").flatMap((node, at) => (node.mesh === Number(index) && !node.weights ? at : []));
  return nodes.map((node) => ({ node, path: "weights", morphTarget: only === undefined ? undefined : Number(only) }));
}

function targetsOf({ target }: z.output<typeof channelSchema>, json: GltfJson): ChannelTarget[] | undefined {
  const pointer = target.extensions?.KHR_animation_pointer?.pointer;
  if (target.path === "pointer" && pointer !== undefined) return pointedAt(pointer, json);
  const path = NODE_PATHS.find((known) => known === target.path);
  // The specification has a channel without a node ignored. Tools leave such channels when they remove a node.
  return path && (target.node === undefined ? [] : [{ node: target.node, path }]);
}

/** `action` is the clip's name in the document. */
function planAnimation(json: GltfJson, animation: number, action: string, issues: IssueList): PlannedChannel[] {
  const { channels, samplers } = json.get("animations", animation);
  return channels.flatMap((value, at) => {
    const pointer = `/animations/${animation}/channels/${at}`;
    const channel = checked(channelSchema, value, pointer);
    const { sampler, target } = channel;
    const targets = targetsOf(channel, json);
    if (!targets) {
      const keyed = target.extensions?.KHR_animation_pointer?.pointer ?? target.path;
      if (APPEARANCE.test(keyed)) {
        const message = "Channels that key materials, cameras or lights were left out.";
        issues.add("DATA_DROPPED", message, { pointer, severity: "info" });
      } else {
        const message = `${quote(action)} has a channel for ${quote(keyed)}, which is not played. Only nodes' transforms, weights and visibility are.`;
        issues.add("NOT_PLAYED", message, { pointer, action });
      }
      return [];
    }
    for (const { node } of targets) json.get("nodes", node, `${pointer}/target`);
    if (sampler >= samplers.length) invalid(`${pointer}/sampler`, `there is no sampler ${sampler}`);
    const samplerPointer = `/animations/${animation}/samplers/${sampler}`;
    const keys = checked(samplerSchema, samplers[sampler], samplerPointer);
    for (const end of ["input", "output"] as const) json.get("accessors", keys[end], `${samplerPointer}/${end}`);
    const usesAnimationPointer = target.path === "pointer";
    return targets.map((each) => ({ ...keys, ...each, pointer: samplerPointer, usesAnimationPointer }));
  });
}

export interface PlannedPrimitive extends Primitive {
  /** Its place among the mesh's primitives. */
  readonly index: number;
  readonly pointer: string;
  readonly position: number;
  /** The accessors of JOINTS_n and WEIGHTS_n. */
  readonly influenceSets: readonly (readonly [joints: number, weights: number])[];
}

export interface Plan {
  /** By the mesh's index, for those that a node uses. */
  readonly primitives: ReadonlyMap<number, readonly PlannedPrimitive[]>;
  /** Each with its name in the document. */
  readonly animations: readonly { readonly name: string; readonly channels: readonly PlannedChannel[] }[];
}

function planPrimitive(json: GltfJson, mesh: number, index: number, issues: IssueList): PlannedPrimitive[] {
  const pointer = `/meshes/${mesh}/primitives/${index}`;
  const primitive = checked(primitiveSchema, json.get("meshes", mesh).primitives[index], pointer);
  const { attributes, indices, targets } = primitive;
  if (attributes.POSITION === undefined) {
    issues.add("DATA_DROPPED", "A primitive without positions was left out.", { pointer });
    return [];
  }
  const influenceSets: [number, number][] = [];
  for (let set = 0; ; set++) {
    const [joints, weights] = [attributes[`JOINTS_${set}`], attributes[`WEIGHTS_${set}`]];
    if (joints === undefined && weights === undefined) break;
    if (joints !== undefined && weights !== undefined) influenceSets.push([joints, weights]);
    else invalid(`${pointer}/attributes`, `it has only one of JOINTS_${set} and WEIGHTS_${set}`);
  }
  if (
    Object.keys(attributes).filter((semantic) => /^(JOINTS|WEIGHTS)_\d+$/.test(semantic)).length >
    2 * influenceSets.length
  ) {
    invalid(`${pointer}/attributes`, "its JOINTS and WEIGHTS must be numbered from 0 without a gap");
  }
  for (const used of [attributes.POSITION, attributes.NORMAL, attributes.TEXCOORD_0, ...influenceSets.flat()]) {
    if (used !== undefined) json.get("accessors", used, `${pointer}/attributes`);
  }
  if (indices !== undefined) json.get("accessors", indices, `${pointer}/indices`);
  for (const { POSITION } of targets) if (POSITION !== undefined) json.get("accessors", POSITION, `${pointer}/targets`);
  return [{ ...primitive, index, pointer, position: attributes.POSITION, influenceSets }];
}

export function planGltf(json: GltfJson, issues: IssueList, limits: Limits): Plan {
  new Budget(2 * limits.bones, "nodes", "bones").spend(json.count("nodes"));
  const primitives = new Map<number, PlannedPrimitive[]>();
  const instances = new Budget(2 * limits.bones, "instances of meshes", "bones");
  for (const [node, { mesh, skin }] of json.all("nodes").entries()) {
    if (mesh === undefined) continue;
    if (skin !== undefined) json.get("skins", skin, `/nodes/${node}/skin`);
    instances.spend(instancingOf(json, node)?.count ?? 1);
    const listed = json.get("meshes", mesh, `/nodes/${node}/mesh`).primitives;
    primitives.set(mesh, primitives.get(mesh) ?? listed.flatMap((_, at) => planPrimitive(json, mesh, at, issues)));
  }
  const wanted = json.all("animations").map(({ name }, index) => name || `animation_${index}`);
  const names = uniqueNames(wanted, "animations", issues);
  return {
    primitives,
    animations: names.map((name, at) => ({ name, channels: planAnimation(json, at, name, issues) })),
  };
}
