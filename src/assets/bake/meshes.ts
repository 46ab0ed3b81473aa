import { determinant, IDENTITY, inverseOf, type Mat4, product, transformPoints } from "../../core/math/matrix.js";
import { isLeftHanded, systemOf } from "../../core/model/coordinate-system.js";
import type { Pose } from "../../core/model/frame.js";
import { type Mesh, reversedWinding, surfaceFields } from "../../core/model/mesh.js";
import { ARMATURE, objectNode, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { restMeshToWorld } from "../../runtime/pose/rest.js";
import { InfluenceResolver } from "../../runtime/skin/influences.js";
import { basisPositions, shapeValue, wholeOffsets } from "../../runtime/skin/shape-keys.js";
import { NamePool } from "../document/names.js";
import type { BoundDeformer, BoundMesh } from "./binding.js";
import { type LayoutNode, nodeFinder } from "./layout-node.js";
import { mayMoveInArmature } from "./moving-meshes.js";
import type { BakedMesh, MorphTarget } from "./scene.js";
import type { BakeSettings } from "./settings.js";
import { movedNormals } from "./vertex-normals.js";
import { editWeights, wholly } from "./weights.js";

function targetsOf(rig: Rig, mesh: Mesh, meshToBound: Mat4): MorphTarget[] {
  const axes = meshToBound.slice().fill(0, 12, 15);
  const names = new NamePool([mesh.shapeKeys[0]?.name]);
  return mesh.shapeKeys.slice(1).map((key) => {
    const offsets = wholeOffsets(mesh, key);
    transformPoints(offsets, offsets, axes);
    return { name: names.claim(key.name), offsets, weight: shapeValue(key, rig.baseChannels.channels) };
  });
}

function skinsAsSource(rig: Rig, mesh: Mesh, { isRigid, weightTargets }: BakeSettings): boolean {
  if (isRigid || weightTargets || mesh.entry.stack?.final_poses) return false;
  if (!mesh.modifier) return true;
  return !(mesh.modifier.preservesVolume || mayMoveInArmature(rig, mesh) || new InfluenceResolver(rig, mesh).isSpatial);
}

/** Turns the rig's meshes into the scene's. */
export function bakeMeshes(
  rig: Rig,
  meshes: readonly BoundMesh[],
  rest: Pose,
  layout: readonly LayoutNode[],
  settings: BakeSettings,
  worldToBind: Mat4,
): BakedMesh[] {
  const { isRigid } = settings;
  const find = nodeFinder(layout);
  // `convert` may have put a mirror into the placement, and reversed the triangles to make up for it.
  const isReversed = isLeftHanded(systemOf(rig.document)) && determinant(rest.objectToWorld.at[ARMATURE]) < 0;
  const inverseBindOf = ({ bone, meshToBone }: BoundDeformer, node: number): Mat4 => {
    const segment = layout[node].segment;
    return segment
      ? product(inverseOf(segment.restToArmature), rig.skeleton.restToArmature.at[bone], meshToBone)
      : meshToBone;
  };
  const attach = ({ mesh, deformers, influences }: BoundMesh): Pick<BakedMesh, "node" | "skin" | "inverseBinds"> => {
    if (!influences) {
      const node = find(objectNode(rig.skeleton, mesh.object));
      const carrier = node === NONE ? find(rig.objects[mesh.object].parentBone) : node;
      return isRigid ? { node: NONE, skin: wholly(carrier, mesh.vertexCount) } : { node };
    }
    const joints = deformers.map(({ bone, joint }) => find(bone, joint, mesh.object));
    const skin = editWeights(influences, (list) => list.map(([deformer, weight]) => [joints[deformer], weight]));
    if (!mesh.inverseBinds || isRigid) return { node: NONE, skin };
    const binds = joints.flatMap((joint, at) =>
      joint === NONE ? [] : [[joint, inverseBindOf(deformers[at], joint)] as const],
    );
    return { node: NONE, skin, inverseBinds: new Map(binds) };
  };

  return meshes.map((bound) => {
    const { mesh } = bound;
    const staysInOwnSpace = !isRigid && (!mesh.modifier || mesh.inverseBinds);
    const meshToBound = staysInOwnSpace ? IDENTITY : product(worldToBind, restMeshToWorld(rest, mesh));
    const positions = new Float32Array(3 * mesh.vertexCount);
    transformPoints(positions, basisPositions(mesh), meshToBound);
    const baked = {
      name: mesh.name,
      positions,
      ...surfaceFields(mesh.surface),
      normals: mesh.normals && movedNormals(mesh.normals, meshToBound),
      corner_normals: mesh.surface.corner_normals && movedNormals(mesh.surface.corner_normals, meshToBound),
      preservesVolume: settings.keepsPreserveVolume && mesh.modifier?.preservesVolume === true,
      targets: isRigid ? [] : targetsOf(rig, mesh, meshToBound),
      skinsAsSource: skinsAsSource(rig, mesh, settings),
      ...attach(bound),
    };
    return determinant(meshToBound) < 0 !== isReversed ? { ...baked, ...reversedWinding(baked) } : baked;
  });
}
