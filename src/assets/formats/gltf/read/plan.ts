// What a glTF's meshes and animations are made of, checked before anything is decoded.
import type { Limits } from "../../../../../schemas/limits.js";
import type { IssueList } from "../../../../core/issues/issue-list.js";
import { Budget } from "../../budget.js";
import { uniqueNames } from "../../unique-names.js";
import { type PlannedChannel, planAnimation } from "./channels.js";
import { instancingOf } from "./instances.js";
import { checked, type GltfJson, invalid, type Primitive, primitiveSchema } from "./schema.js";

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
