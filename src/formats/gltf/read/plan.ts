// What a glTF's meshes and animations are made of, found and counted before anything is decoded.
import type { z } from "zod";
import type { Limits } from "../../../../schemas/limits.js";
import type { IssueList } from "../../../issues/issue-list.js";
import { quote } from "../../../issues/wording.js";
import { Budget } from "../../budget.js";
import type { Extract } from "./extract.js";
import {
  channelSchema,
  checked,
  type GltfJson,
  invalid,
  type Primitive,
  primitiveSchema,
  samplerSchema,
} from "./schema.js";

export interface PlannedPrimitive extends Primitive {
  readonly pointer: string;
  readonly position: number;
  /** The accessors of JOINTS_n and WEIGHTS_n. */
  readonly influenceSets: readonly (readonly [joints: number, weights: number])[];
}

const PATHS = ["translation", "rotation", "scale", "weights"] as const;

export interface PlannedChannel extends z.output<typeof samplerSchema> {
  readonly pointer: string;
  readonly node: number;
  readonly path: (typeof PATHS)[number];
}

export interface Plan {
  /** By the mesh's index, for those that a node uses. */
  readonly primitives: ReadonlyMap<number, readonly PlannedPrimitive[]>;
  /** For each animation. */
  readonly channels: readonly (readonly PlannedChannel[])[];
}

const CARRIED = /^(POSITION|NORMAL|TEXCOORD_0|(JOINTS|WEIGHTS)_\d+)$/;

function planPrimitive(value: unknown, pointer: string, extract: Extract, issues: IssueList): PlannedPrimitive[] {
  const primitive = checked(primitiveSchema, value, pointer);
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
  const carried = Object.keys(attributes).filter((semantic) => CARRIED.test(semantic));
  if (carried.filter((semantic) => /^[JW]/.test(semantic)).length > 2 * influenceSets.length) {
    invalid(`${pointer}/attributes`, "its JOINTS and WEIGHTS must be numbered from 0 without a gap");
  }
  for (const semantic of carried) extract.addAccessor(attributes[semantic] as number, `${pointer}/attributes`);
  if (indices !== undefined) extract.addAccessor(indices, `${pointer}/indices`);
  for (const { POSITION } of targets) if (POSITION !== undefined) extract.addAccessor(POSITION, `${pointer}/targets`);
  extract.addDraco(primitive, carried, pointer);
  return [{ ...primitive, pointer, position: attributes.POSITION, influenceSets }];
}

function planMeshes(json: GltfJson, extract: Extract, issues: IssueList, limits: Limits): Plan["primitives"] {
  const planned = new Map<number, PlannedPrimitive[]>();
  const vertices = new Budget(limits.vertices, "vertices");
  for (const [node, { mesh, skin }] of json.all("nodes").entries()) {
    if (mesh === undefined) continue;
    const primitives =
      planned.get(mesh) ??
      json
        .get("meshes", mesh, `/nodes/${node}/mesh`)
        .primitives.flatMap((value, at) => planPrimitive(value, `/meshes/${mesh}/primitives/${at}`, extract, issues));
    planned.set(mesh, primitives);
    const counted = new Set<string>();
    for (const primitive of primitives) {
      const key = vertexKey(primitive);
      vertices.spend(counted.has(key) ? 1 : json.get("accessors", primitive.position).count || 1);
      counted.add(key);
    }
    const binds = skin === undefined ? undefined : json.get("skins", skin, `/nodes/${node}/skin`).inverseBindMatrices;
    if (binds !== undefined) extract.addAccessor(binds, `/skins/${skin}/inverseBindMatrices`);
  }
  return planned;
}

const vertexKeys = new WeakMap<PlannedPrimitive, string>();

/** Equal for primitives that index one list of vertices. */
export function vertexKey(primitive: PlannedPrimitive): string {
  const { position, attributes, influenceSets, targets } = primitive;
  const key =
    vertexKeys.get(primitive) ??
    JSON.stringify([position, attributes.NORMAL, influenceSets, targets.map((target) => target.POSITION)]);
  vertexKeys.set(primitive, key);
  return key;
}

function planAnimation(json: GltfJson, animation: number, extract: Extract, issues: IssueList): PlannedChannel[] {
  const { channels, samplers } = json.get("animations", animation);
  return channels.flatMap((value, at) => {
    const pointer = `/animations/${animation}/channels/${at}`;
    const { sampler, target } = checked(channelSchema, value, pointer);
    const path = PATHS.find((known) => known === target.path);
    if (target.node === undefined || !path) {
      const message = `A channel for ${quote(target.path)} was left out: only nodes' transforms and weights are played.`;
      issues.add("DATA_DROPPED", message, { pointer });
      return [];
    }
    json.get("nodes", target.node, `${pointer}/target/node`);
    if (sampler >= samplers.length) invalid(`${pointer}/sampler`, `there is no sampler ${sampler}`);
    const samplerPointer = `/animations/${animation}/samplers/${sampler}`;
    const keys = checked(samplerSchema, samplers[sampler], samplerPointer);
    extract.addAccessor(keys.input, `${samplerPointer}/input`);
    extract.addAccessor(keys.output, `${samplerPointer}/output`);
    return [{ ...keys, pointer: samplerPointer, node: target.node, path }];
  });
}

/** Adds to `extract` every accessor that the plan names. */
export function planGltf(json: GltfJson, extract: Extract, issues: IssueList, limits: Limits): Plan {
  new Budget(2 * limits.bones, "nodes").spend(json.count("nodes"));
  return {
    primitives: planMeshes(json, extract, issues, limits),
    channels: json.all("animations").map((_, animation) => planAnimation(json, animation, extract, issues)),
  };
}
