// Edits of a glTF's nodes.
import type { GLTF } from "@gltf-transform/core";
import { NamePool } from "../../../assets/document/names.js";
import { nearestTransform } from "../../../core/math/nearest-transform.js";
import { createTransform, type Transform } from "../../../core/math/transform.js";
import { NONE } from "../../../core/model/skeleton.js";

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
