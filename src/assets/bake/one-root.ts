// Joins the joints of a layout into one tree, as engines want a skeleton to be.

import type { Pose } from "../../core/model/frame.js";
import { parentsFirst } from "../../core/model/hierarchy.js";
import { ARMATURE, objectNode, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { NamePool } from "../document/names.js";
import type { LayoutNode } from "./layout-node.js";

/** The layout with other parents, which are indices into it, sorted so that each parent comes before its children. */
export function reparented(layout: readonly LayoutNode[], parents: readonly number[]): LayoutNode[] {
  const order = Array.from(parentsFirst(parents));
  const newIndices = new Map(order.map((node, index) => [node, index]));
  return order.map((node) => ({ ...layout[node], parent: newIndices.get(parents[node]) ?? NONE }));
}

/** Several root joints get one parent, which stands still in the armature: the neutral joint, or else a new one. */
export function withOneRoot(rig: Rig, rest: Pose, layout: readonly LayoutNode[]): readonly LayoutNode[] {
  const isRoot = ({ isJoint, parent }: LayoutNode): boolean => isJoint && !layout[parent]?.isJoint;
  const roots = layout.filter(isRoot);
  if (roots.length <= 1) return layout;
  const root: LayoutNode = layout.find(({ isNeutral }) => isNeutral) ?? {
    name: new NamePool([...layout, ...rig.skeleton.bones, ...rig.objects].map(({ name }) => name)).claim("root_bone"),
    parent: roots[0].parent,
    isJoint: true,
    follows: objectNode(rig.skeleton, ARMATURE),
    role: "root",
    restToWorld: rest.objectToWorld.at[ARMATURE],
  };
  const nodes = layout.includes(root) ? layout : [...layout, root];
  const rootIndex = nodes.indexOf(root);
  return reparented(
    nodes,
    nodes.map((node) => (node !== root && isRoot(node) ? rootIndex : node.parent)),
  );
}
