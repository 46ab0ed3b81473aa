// Chooses a scene's nodes: which of the rig's it keeps, and which it adds.
import { mat4 } from "gl-matrix";
import { createMatrix, inverseOf, product } from "../../core/math/matrix.js";
import { nearestTransform } from "../../core/math/nearest-transform.js";
import { createTransform } from "../../core/math/transform.js";
import type { Pose } from "../../core/model/frame.js";
import { ARMATURE, keyedNodes, meshAt, objectNode, type Rig } from "../../core/model/rig.js";
import { NONE, parentsFirst, type Skeleton } from "../../core/model/skeleton.js";
import { NamePool } from "../document/names.js";
import type { BoundMesh } from "./binding.js";
import { type LayoutNode, nodeFinder, sourceParent } from "./layout-node.js";
import type { BakeSettings } from "./settings.js";

/** 1 for each bone that deforms, or that an object hangs from. */
export function deformingBones({ skeleton, objects }: Rig): Uint8Array {
  const kept = skeleton.deforms.slice();
  for (const { parentBone } of objects) if (parentBone !== NONE) kept[parentBone] = 1;
  return kept;
}

/**
 * For each kept bone, the kept bone that it hangs from, or NONE. In a control rig such as Rigify, a deforming bone
 * often hangs from a control that rests just where another deforming bone does. That bone then takes the control's place.
 */
export function connectedParents(
  { count, parents, restToArmature }: Skeleton,
  kept: Uint8Array,
  size: number,
): Int32Array {
  const placeOf = (bone: number): string => {
    const m = restToArmature.at[bone];
    return [m[4], m[5], m[6], m[12] / size, m[13] / size, m[14] / size].map((value) => Math.round(1e4 * value)).join();
  };
  const places = Array.from({ length: count }, (_, bone) => placeOf(bone));
  const keptAt = new Map<string, number>();
  for (let bone = count - 1; bone >= 0; bone--) if (kept[bone]) keptAt.set(places[bone], bone);

  const connected = new Int32Array(count);
  for (let bone = 0; bone < count; bone++)
    connected[bone] = kept[parents[bone]] ? parents[bone] : (connected[parents[bone]] ?? NONE);
  const descendsFrom = (bone: number, ancestor: number): boolean => {
    while (bone !== NONE && bone !== ancestor) bone = connected[bone];
    return bone === ancestor;
  };
  for (let bone = 0; bone < count; bone++) {
    for (let control = parents[bone]; kept[bone] && control !== NONE && !kept[control]; control = parents[control]) {
      const twin = keptAt.get(places[control]);
      if (twin === undefined || descendsFrom(twin, bone)) continue;
      connected[bone] = twin;
      break;
    }
  }
  return connected;
}

/** The layout with other parents, which are indices into it, sorted so that each parent comes before its children. */
function reparented(layout: readonly LayoutNode[], parents: readonly number[]): LayoutNode[] {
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

const parts = createTransform();

/** The node with the scale and shear taken out of its rest, and so out of every pose that has no more of them. */
export function madeRigid(node: LayoutNode): LayoutNode {
  nearestTransform(parts, node.restToWorld);
  const restToWorld = createMatrix();
  mat4.fromRotationTranslation(restToWorld, parts.rotation, parts.location);
  const nodeToSource = product(inverseOf(node.restToWorld), restToWorld);
  return nodeToSource[15] === 0 ? node : { ...node, isJoint: true, restToWorld, nodeToSource };
}

/** The rig's nodes, parents first, with the bones straight after their armature. */
function nodesInOrder({ skeleton, objectOrder }: Rig): number[] {
  const bones = Array.from({ length: skeleton.count }, (_, bone) => bone);
  return [...objectOrder].flatMap((object) => [objectNode(skeleton, object), ...(object === ARMATURE ? bones : [])]);
}

/** In a rigid scene, an object needs a joint only if it is an attachment, or a rigid mesh that no bone holds still. */
function nodeChooser(rig: Rig, isRigid: boolean, keptBones: Uint8Array | undefined): (node: number) => boolean {
  const keyed = keyedNodes(rig);
  return (node) => {
    const object = node - rig.skeleton.count;
    if (object < 0) return keptBones?.[node] !== 0;
    const mesh = meshAt(rig, object);
    if (mesh?.modifier) return false;
    if (!isRigid) return true;
    const { parentBone } = rig.objects[object];
    return mesh ? parentBone === NONE || keyed.has(node) || keptBones?.[parentBone] === 0 : parentBone !== NONE;
  };
}

/** How many of the rig's objects a rigid scene holds as joints, beside these bones. */
export function countObjectJoints(rig: Rig, keptBones: Uint8Array): number {
  const needsNode = nodeChooser(rig, true, keptBones);
  return rig.objects.filter((_, object) => needsNode(objectNode(rig.skeleton, object))).length;
}

/** Whether a rigid scene with these bones has several top joints, so that one tree needs a further one above them. */
export function hasSeveralRoots(rig: Rig, keptBones: Uint8Array): boolean {
  const needsNode = nodeChooser(rig, true, keptBones);
  const inTree = new Set<number>();
  for (const node of nodesInOrder(rig)) if (inTree.has(sourceParent(rig, node)) || needsNode(node)) inTree.add(node);
  return [...inTree].filter((node) => !inTree.has(sourceParent(rig, node))).length > 1;
}

function connected({ skeleton }: Rig, layout: readonly LayoutNode[], kept: Uint8Array, size: number): LayoutNode[] {
  const boneParents = connectedParents(skeleton, kept, size);
  const find = nodeFinder(layout);
  const parentOf = ({ role, isJoint, follows, parent }: LayoutNode): number =>
    role === "own" && isJoint && boneParents[follows] !== NONE ? find(boneParents[follows]) : parent;
  return reparented(layout, layout.map(parentOf));
}

export function layOut(rig: Rig, rest: Pose, meshes: readonly BoundMesh[], settings: BakeSettings): LayoutNode[] {
  const { skeleton } = rig;
  const names = new NamePool([...skeleton.bones, ...rig.objects].map(({ name }) => name));
  const needsNode = nodeChooser(rig, settings.isRigid, settings.keptBones);
  const bending = new Set(
    meshes.flatMap((mesh) => mesh.deformers.flatMap((deformer) => (deformer.joint >= 0 ? deformer.bone : []))),
  );
  const armatureToWorld = rest.objectToWorld.at[ARMATURE];

  const layout: LayoutNode[] = [];
  const nearestKept = new Map<number, number>();
  for (const follows of nodesInOrder(rig)) {
    const parent = nearestKept.get(sourceParent(rig, follows)) ?? NONE;
    const own = needsNode(follows) ? layout.length : NONE;
    nearestKept.set(follows, own === NONE ? parent : own);
    if (own === NONE) continue;
    const object = follows - skeleton.count;
    const { name } = skeleton.bones[follows] ?? rig.objects[object];
    const restToWorld =
      object < 0 ? product(armatureToWorld, rest.boneToArmature.at[follows]) : rest.objectToWorld.at[object];
    layout.push({ name, parent, isJoint: object < 0, follows, role: "own", restToWorld });

    const joints = bending.has(follows) ? rig.bendyBones.get(follows)?.restToArmature.at : undefined;
    for (const [joint, at] of joints?.entries() ?? []) {
      layout.push({
        name: names.claim(`${name}.segment${joint}`),
        parent: own,
        isJoint: true,
        follows,
        segment: { bone: follows, joint, restToArmature: at.slice() },
        role: "segment",
        restToWorld: product(restToWorld, skeleton.armatureToRest.at[follows], at),
      });
    }
  }
  if (meshes.some((mesh) => mesh.needsNeutral)) {
    const follows = objectNode(skeleton, ARMATURE);
    const parent = nearestKept.get(follows) ?? NONE;
    const name = names.claim("neutral_bone");
    layout.push({ name, parent, isJoint: true, follows, role: "added", isNeutral: true, restToWorld: armatureToWorld });
  }
  return settings.hasOneRoot && settings.keptBones ? connected(rig, layout, settings.keptBones, settings.size) : layout;
}
