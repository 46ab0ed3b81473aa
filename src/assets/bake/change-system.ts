// Moves a scene into a file format's axes and units.
import { mat4, quat } from "gl-matrix";
import type { Floats } from "../../../schemas/values.js";
import {
  createMatrix,
  createQuaternion,
  inverseOf,
  isIdentity,
  type Mat4,
  product,
  transformPoints,
} from "../../core/math/matrix.js";
import { matrixToQuaternion } from "../../core/math/transform.js";
import { CoordinateChange, type CoordinateSystem } from "../../core/model/coordinate-system.js";
import { reversedWinding } from "../../core/model/mesh.js";
import { type BakedMesh, type BakedNode, type BakedScene, type TransformPath, withNodeValues } from "./scene.js";

/**
 * How one node's values change: into its new space, then by the turn from that to its parent's new space.
 * It is linear in the values, so it holds for a spline's tangents too. Values that do not change are not copied.
 */
function nodeChange(own: CoordinateChange, ofParent: CoordinateChange) {
  const turn = product(ofParent.permutation, inverseOf(own.permutation));
  const asQuaternion = matrixToQuaternion(createQuaternion(), turn);
  const keepsAxes = isIdentity(own.permutation) && isIdentity(ofParent.permutation);
  return <List extends Floats>(path: TransformPath, given: List): List => {
    if (keepsAxes && (path !== "location" || own.unit === 1)) return given;
    const values = given.slice() as List;
    if (path === "scale") return own.scales(values);
    if (path === "location") transformPoints(values, own.points(values), turn);
    else own.rotations(values, 0);
    for (let at = 0; path === "rotation" && at < values.length && asQuaternion[3] < 1; at += 4) {
      const key = values.subarray(at, at + 4);
      quat.multiply(key, asQuaternion, key);
    }
    return values;
  };
}

/**
 * An object's matrix `M` becomes `C × M × C⁻¹`. A joint keeps its own axes, so bones still point along Y; only its
 * X is reversed if `C` mirrors, so that no joint has a negative scale for it.
 */
export function inCoordinateSystem(scene: BakedScene, system: Required<CoordinateSystem>): BakedScene {
  const change = CoordinateChange.between(scene.system, system);
  if (change.isIdentity) return { ...scene, system };
  const jointAxes = createMatrix();
  mat4.fromScaling(jointAxes, [change.mirrors ? -1 : 1, 1, 1]);
  const ofJoints = new CoordinateChange(jointAxes, change.unit);
  const changeOf = (node: number): CoordinateChange => (scene.nodes[node]?.isJoint ? ofJoints : change);
  const changes = scene.nodes.map(({ parent }, node) => nodeChange(changeOf(node), changeOf(parent)));
  const newToOld = inverseOf(change.matrix);
  const rebound = (node: number, bind: Mat4): Mat4 => product(changeOf(node).matrix, bind, newToOld);
  const moved = withNodeValues(scene, (node, path, values) => changes[node](path, values));

  const changeNode = (node: BakedNode, index: number): BakedNode => ({
    ...node,
    length: node.length && node.length * change.unit,
    inverseBind: rebound(index, node.inverseBind),
    sourceToNode: product(changeOf(index).matrix, node.sourceToNode),
  });
  const changeMesh = (mesh: BakedMesh): BakedMesh => ({
    ...mesh,
    corner_normals: mesh.corner_normals && change.directions(mesh.corner_normals.slice()),
    positions: change.points(mesh.positions.slice()),
    normals: mesh.normals && change.directions(mesh.normals.slice()),
    inverseBinds:
      mesh.inverseBinds && new Map(Array.from(mesh.inverseBinds, ([joint, bind]) => [joint, rebound(joint, bind)])),
    targets: mesh.targets.map((target) => ({ ...target, offsets: change.points(target.offsets.slice()) })),
  });
  const meshes = scene.meshes.map((mesh) => changeMesh(change.mirrors ? { ...mesh, ...reversedWinding(mesh) } : mesh));
  const sourceToScene = product(change.matrix, scene.sourceToScene);
  return { ...moved, system, sourceToScene, nodes: moved.nodes.map(changeNode), meshes };
}
