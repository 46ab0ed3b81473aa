// What an animation's channels move, whether they name a node or use KHR_animation_pointer.
import type { z } from "zod";
import type { IssueList } from "../../../../core/issues/issue-list.js";
import { quote } from "../../../../core/issues/wording.js";
import { channelSchema, checked, type GltfJson, invalid, samplerSchema } from "./schema.js";

const NODE_PATHS = ["translation", "rotation", "scale", "weights"] as const;

interface Target {
  readonly node: number;
  readonly path: (typeof NODE_PATHS)[number] | "visible";
  /** Set if the channel keys the weight of only this morph target. */
  readonly morphTarget?: number;
}

export interface PlannedChannel extends Target, z.output<typeof samplerSchema> {
  readonly pointer: string;
  readonly usesAnimationPointer: boolean;
}

const TRANSFORM = /^\/nodes\/(\d+)\/(translation|rotation|scale)$/;
const WEIGHTS = /^\/(nodes|meshes)\/(\d+)\/weights(?:\/(\d+))?$/;
const VISIBLE = /^\/nodes\/(\d+)\/extensions\/KHR_node_visibility\/visible$/;
const APPEARANCE = /^\/(materials|cameras|extensions\/[A-Z]+_lights_\w+)\/|^\/nodes\/\d+\/extensions\/[A-Z]+_lights_/;

/** Undefined for a pointer that is not understood. */
function pointedAt(pointer: string, json: GltfJson): Target[] | undefined {
  const transform = TRANSFORM.exec(pointer);
  if (transform) return [{ node: Number(transform[1]), path: transform[2] as Target["path"] }];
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

function targetsOf({ target }: z.output<typeof channelSchema>, json: GltfJson): Target[] | undefined {
  const pointer = target.extensions?.KHR_animation_pointer?.pointer;
  if (target.path === "pointer" && pointer !== undefined) return pointedAt(pointer, json);
  const path = NODE_PATHS.find((known) => known === target.path);
  // The specification has a channel without a node ignored. Tools leave such channels when they remove a node.
  return path && (target.node === undefined ? [] : [{ node: target.node, path }]);
}

/** `action` is the clip's name in the document. */
export function planAnimation(json: GltfJson, animation: number, action: string, issues: IssueList): PlannedChannel[] {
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
