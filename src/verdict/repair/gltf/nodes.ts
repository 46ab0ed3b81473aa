// Edits of a glTF's nodes.
import type { GLTF } from "@gltf-transform/core";
import { NamePool } from "../../../assets/document/names.js";
import { refuse } from "../../../core/issues/refusal.js";
import { nearestTransform } from "../../../core/math/nearest-transform.js";
import { createTransform, type Transform } from "../../../core/math/transform.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { EditableJson } from "./gltf-file.js";

/** What the node holds while no clip keys it. */
export function restOf({ matrix, translation, rotation, scale }: GLTF.INode): Transform {
  const rest = createTransform();
  if (matrix) return nearestTransform(rest, Float64Array.from(matrix));
  if (translation) rest.location.set(translation);
  if (rotation) rest.rotation.set(rotation);
  if (scale) rest.scale.set(scale);
  return rest;
}

export function setRest(node: GLTF.INode, { location, rotation, scale }: Transform): void {
  delete node.matrix;
  node.translation = [...location];
  node.rotation = Array.from(rotation, (value) => Math.min(1, Math.max(-1, value)));
  node.scale = [...scale];
}

/** glTF does not allow a matrix on a node that is animated. */
export function useChannels(node: GLTF.INode): void {
  if (node.matrix) setRest(node, restOf(node));
}

/** Each node's parent, or NONE. */
export function parentsOf(nodes: readonly GLTF.INode[]): Int32Array {
  const parents = new Int32Array(nodes.length).fill(NONE);
  for (const [node, { children = [] }] of nodes.entries()) for (const child of children) parents[child] = node;
  return parents;
}

/** Appends a node with the identity for its transform, and a name that no other has. */
export function addNode(nodes: GLTF.INode[], name: string, children?: number[]): number {
  const names = new NamePool(nodes.flatMap((node) => node.name ?? []));
  return nodes.push({ name: names.claim(name), children }) - 1;
}

/** Puts a new node between a node and its parent. */
export function insertParent({ nodes = [], scenes = [] }: GLTF.IGLTF, node: number, name: string): number {
  for (const siblings of [...nodes.map(({ children }) => children), ...scenes.map((scene) => scene.nodes)]) {
    if (siblings?.includes(node)) siblings[siblings.indexOf(node)] = nodes.length;
  }
  return addNode(nodes, name, [node]);
}

/** The node of `json` that has the name of one of the model's. If there is none, it is added below its parent's namesake. */
export function namesakeIn(json: EditableJson, model: EditableJson, node: number): number {
  const { name, matrix, translation, rotation, scale } = model.nodes[node];
  if (!name) refuse("CANNOT_REPAIR", `The model's node ${node} has no name, so another file's clips cannot reach it.`);
  const found = json.nodes.findIndex((other) => other.name === name);
  if (found >= 0) return found;
  const parent = parentsOf(model.nodes)[node];
  const holder = parent === NONE ? undefined : json.nodes[namesakeIn(json, model, parent)];
  const added = json.nodes.push({ name, matrix, translation, rotation, scale }) - 1;
  if (holder) holder.children = [...(holder.children ?? []), added];
  else json.scenes?.[json.scene ?? 0]?.nodes?.push(added);
  return added;
}
