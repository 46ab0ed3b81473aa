// A skinned mesh that moves within its armature is deformed from a new place on each frame, which a plain skin cannot
// express. So it gets joints of its own, and each is its bone's deformation times the mesh's motion.

import { IDENTITY, inverseOf, isSameMatrix, type Mat4, product } from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Moment } from "../../core/model/motion.js";
import { ARMATURE, objectNode, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { NamePool } from "../document/names.js";
import { type BoundMesh, meshToArmatureIn } from "./binding.js";
import { type LayoutNode, nodeFinder } from "./layout-node.js";

export function hasMovedInArmature(mesh: Mesh, rest: Pose, pose: Pose): boolean {
  if (!mesh.modifier || mesh.inverseBinds) return false;
  return !isSameMatrix(meshToArmatureIn(rest, mesh), meshToArmatureIn(pose, mesh), 1e-5);
}

/** False if no motion can move the mesh within the armature: nothing on the way from one to the other is keyed. */
export function mayMoveInArmature({ objects, motions, skeleton }: Rig, { modifier, object }: Mesh): boolean {
  const ancestorsOf = (first: number): number[] => {
    const chain: number[] = [];
    for (let link = first; link !== NONE; link = objects[link].parent) chain.push(link);
    return chain;
  };
  const [ofMesh, ofArmature] = [ancestorsOf(object), ancestorsOf(ARMATURE)];
  const between = [...ofMesh, ...ofArmature].filter((link) => !(ofMesh.includes(link) && ofArmature.includes(link)));
  const moves = (link: number): boolean =>
    objects[link].parentBone !== NONE ||
    [...motions.values()].some(({ nodes }) => nodes.includes(objectNode(skeleton, link)));
  return modifier !== undefined && between.some(moves);
}

function movingMeshes(evaluator: Evaluator, rest: Pose, moments: readonly Moment[]): Set<Mesh> {
  const watched = evaluator.rig.meshes.filter((mesh) => mayMoveInArmature(evaluator.rig, mesh));
  const moving = new Set<Mesh>();
  for (let at = 0; at < moments.length && moving.size < watched.length; at++) {
    const pose = evaluator.evaluate(moments[at]);
    for (const mesh of watched) if (!moving.has(mesh) && hasMovedInArmature(mesh, rest, pose)) moving.add(mesh);
  }
  return moving;
}

/** Appends, for each mesh that moves within the armature, a child of each joint that deforms it. */
export function withMeshJoints(
  evaluator: Evaluator,
  rest: Pose,
  layout: readonly LayoutNode[],
  meshes: readonly BoundMesh[],
  moments: readonly Moment[],
): LayoutNode[] {
  const { skeleton, objects } = evaluator.rig;
  const moving = movingMeshes(evaluator, rest, moments);
  const names = new NamePool([...layout, ...objects].map(({ name }) => name));
  const find = nodeFinder(layout);
  const meshJoints = meshes.flatMap(({ mesh, deformers }) => {
    const joints = new Set(moving.has(mesh) ? deformers.map((deformer) => find(deformer.bone, deformer.joint)) : []);
    joints.delete(NONE);
    return Array.from(joints, (parent): LayoutNode => {
      const joint = layout[parent];
      const toArmature: Mat4 = joint.segment?.restToArmature ?? skeleton.restToArmature.at[joint.follows] ?? IDENTITY;
      const toMesh = product(inverseOf(meshToArmatureIn(rest, mesh)), toArmature);
      const movingMesh = { object: mesh.object, fromArmature: inverseOf(toArmature), toMesh };
      return { ...joint, name: names.claim(`${joint.name}.${mesh.name}`), parent, role: "added", movingMesh };
    });
  });
  return [...layout, ...meshJoints];
}
