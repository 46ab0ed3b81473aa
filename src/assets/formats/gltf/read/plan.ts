// What a glTF's meshes and animations are made of, found and counted before anything is decoded.
import type { Limits } from "../../../../../schemas/limits.js";
import type { IssueList } from "../../../../core/issues/issue-list.js";
import { Budget } from "../../budget.js";
import { uniqueNames } from "../../unique-names.js";
import { type PlannedChannel, planAnimation } from "./channels.js";
import { instancingOf } from "./instances.js";
import { checked, type GltfJson, invalid, type Primitive, primitiveSchema } from "./schema.js";
import type { Subset } from "./subset.js";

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

const CARRIED = /^(POSITION|NORMAL|TEXCOORD_0|(JOINTS|WEIGHTS)_\d+)$/;

function planPrimitive(
  value: unknown,
  mesh: number,
  index: number,
  subset: Subset,
  issues: IssueList,
): PlannedPrimitive[] {
  const pointer = `/meshes/${mesh}/primitives/${index}`;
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
  for (const semantic of carried) subset.addAccessor(attributes[semantic] as number, `${pointer}/attributes`);
  if (indices !== undefined) subset.addAccessor(indices, `${pointer}/indices`);
  for (const { POSITION } of targets) if (POSITION !== undefined) subset.addMorphTarget(POSITION, `${pointer}/targets`);
  subset.addDraco(primitive, carried, pointer);
  return [{ ...primitive, index, pointer, position: attributes.POSITION, influenceSets }];
}

function planMeshes(
  json: GltfJson,
  subset: Subset,
  isExact: boolean,
  issues: IssueList,
  limits: Limits,
): Plan["primitives"] {
  const planned = new Map<number, PlannedPrimitive[]>();
  const vertices = new Budget(limits.vertices, "vertices", "vertices");
  const instances = new Budget(2 * limits.bones, "instances of meshes", "bones");
  for (const [node, { mesh, skin }] of json.all("nodes").entries()) {
    if (mesh === undefined) continue;
    const primitives =
      planned.get(mesh) ??
      json
        .get("meshes", mesh, `/nodes/${node}/mesh`)
        .primitives.flatMap((value, at) => planPrimitive(value, mesh, at, subset, issues));
    const isShared = !isExact && skin === undefined && primitives.every(({ targets }) => targets.length === 0);
    const isNew = !planned.has(mesh);
    planned.set(mesh, primitives);
    const { count = 1, pointer = "", ...transforms } = instancingOf(json, node) ?? {};
    for (const index of Object.values(transforms)) if (index !== undefined) subset.addAccessor(index, pointer);
    instances.spend(count);
    const counted = new Set<string>();
    for (const primitive of primitives) {
      const key = vertexKey(primitive);
      vertices.spend(
        (isShared ? Number(isNew) : count) *
          (counted.has(key) ? 1 : json.get("accessors", primitive.position).count || 1),
      );
      counted.add(key);
    }
    const binds = skin === undefined ? undefined : json.get("skins", skin, `/nodes/${node}/skin`).inverseBindMatrices;
    if (binds !== undefined) subset.addAccessor(binds, `/skins/${skin}/inverseBindMatrices`);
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

/** Adds to `subset` every accessor that the plan names. */
export function planGltf(json: GltfJson, subset: Subset, isExact: boolean, issues: IssueList, limits: Limits): Plan {
  new Budget(2 * limits.bones, "nodes", "bones").spend(json.count("nodes"));
  const names = json.all("animations").map(({ name }, index) => name || `animation_${index}`);
  return {
    primitives: planMeshes(json, subset, isExact, issues, limits),
    animations: uniqueNames(names, "animations", issues).map((name, index) => ({
      name,
      channels: planAnimation(json, index, name, subset, issues),
    })),
  };
}
