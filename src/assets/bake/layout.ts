// Chooses a scene's nodes: which of the rig's it keeps, and which it adds.
import { mat4 } from "gl-matrix";
import { createMatrix, inverseOf, product } from "../../core/math/matrix.js";
import { nearestTransform } from "../../core/math/nearest-transform.js";
import { createTransform } from "../../core/math/transform.js";
import type { Pose } from "../../core/model/frame.js";
import { ARMATURE, meshAt, objectNode, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { NamePool } from "../document/names.js";
import type { BoundMesh } from "./binding.js";
import { connectedParents } from "./kept-bones.js";
import { type LayoutNode, nodeFinder, sourceParent } from "./layout-node.js";
import { reparented } from "./one-root.js";
import type { BakeSettings } from "./settings.js";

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
function needsNode(
  rig: Rig,
  node: number,
  keyed: ReadonlySet<number>,
  settings: Pick<BakeSettings, "isRigid" | "keptBones">,
): boolean {
  const object = node - rig.skeleton.count;
  if (object < 0) return settings.keptBones?.[node] !== 0;
  const mesh = meshAt(rig, object);
  if (mesh?.modifier) return false;
  if (!settings.isRigid) return true;
  const { parentBone } = rig.objects[object];
  if (!mesh) return parentBone !== NONE;
  return parentBone === NONE || keyed.has(node) || settings.keptBones?.[parentBone] === 0;
}

const keyedNodes = ({ motions }: Rig): Set<number> => new Set([...motions.values()].flatMap(({ nodes }) => [...nodes]));

/** How many of the rig's objects a rigid scene holds as joints, beside these bones. */
export function countObjectJoints(rig: Rig, keptBones: Uint8Array): number {
  const keyed = keyedNodes(rig);
  const settings = { isRigid: true, keptBones };
  return rig.objects.filter((_, object) => needsNode(rig, objectNode(rig.skeleton, object), keyed, settings)).length;
}

/** Whether a rigid scene with these bones has several top joints, so that one tree needs a further one above them. */
export function hasSeveralRoots(rig: Rig, keptBones: Uint8Array): boolean {
  const keyed = keyedNodes(rig);
  const settings = { isRigid: true, keptBones };
  const inTree = new Set<number>();
  let roots = 0;
  for (const node of nodesInOrder(rig)) {
    const isBelow = inTree.has(sourceParent(rig, node));
    if (!isBelow && !needsNode(rig, node, keyed, settings)) continue;
    inTree.add(node);
    if (!isBelow) roots++;
  }
  return roots > 1;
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
  const keyed = keyedNodes(rig);

  const bending = new Set(
    meshes.flatMap((mesh) => mesh.deformers.flatMap((deformer) => (deformer.joint >= 0 ? deformer.bone : []))),
  );
  const armatureToWorld = rest.objectToWorld.at[ARMATURE];

  const layout: LayoutNode[] = [];
  const nearestKept = new Map<number, number>();
  for (const follows of nodesInOrder(rig)) {
    const parent = nearestKept.get(sourceParent(rig, follows)) ?? NONE;
    const own = needsNode(rig, follows, keyed, settings) ? layout.length : NONE;
    nearestKept.set(follows, own === NONE ? parent : own);
    if (own === NONE) continue;
    const object = follows - skeleton.count;
    const { name } = skeleton.bones[follows] ?? rig.objects[object];
    const restToWorld =
      object < 0 ? product(armatureToWorld, rest.boneToArmature.at[follows]) : rest.objectToWorld.at[object];
    layout.push({ name, parent, isJoint: object < 0, follows, role: "own", restToWorld });

    for (const [joint, at] of (bending.has(follows) && rig.bendyBones.get(follows)?.restToArmature.at.entries()) ||
      []) {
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
